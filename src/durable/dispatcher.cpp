#include "durable/dispatcher.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/assert.hpp"
#include "durable/item_task.hpp"
#include "durable/request_wait.hpp"
#include "durable/stored_options.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

task_end meaning_of(const failure& cause, bool was_called) {
  if (cause.code() == errc::cancelled || cause.code() == errc::closed) return task_end::cancelled;
  const bool could_not_start = cause.code() == errc::would_deadlock && !was_called;
  return could_not_start || cause.code() == errc::unavailable ? task_end::refused : task_end::final;
}

// The item is gone, so nobody else touches it.
result<outcome> take_outcome(tracked_item& item, bool ran_here) {
  outcome made{.record = std::move(item.ended), .ran_here = ran_here, .failure = item.failed};
  if (!ran_here) {
    made.failure.reset();
    if (made.record.state == item_state::failed) made.failure = fail(made.record.error);
    return made;
  }
  if (made.record.state == item_state::pending) return *item.failed;
  made.record.id = item.id;
  made.record.payload = item.payload;
  made.record.crashes = item.crashes;
  if (made.record.state != item_state::succeeded) made.record.progress = std::move(item.progress);
  return made;
}

// The first waiter is the owner, if there is one. Only it ran the task.
void tell_waiters(tracked_item& item, result<outcome> ending) {
  const std::vector<std::shared_ptr<run_wait>> waiters = std::exchange(item.waiters, {});
  for (const auto& each : waiters) {
    if (each.get() == item.owner) continue;
    result<outcome> shared = ending;
    if (shared) {
      shared->ran_here = false;
      shared->record.crashes = 0;
    }
    each->end(std::move(shared));
  }
  if (item.owner != nullptr) waiters.front()->end(std::move(ending));
}

}  // namespace

dispatcher::dispatcher(store_thread& store, queue_port port, const std::shared_ptr<durable_parts>& parts,
                       const durable_options& options)
    : store_(store.shared_from_this()),
      port_(std::move(port)),
      parts_(parts),
      has_handler_(parts->handler != nullptr),
      is_handler_coroutine_(has_handler_ && parts->handler->is_coroutine()),
      max_crashes_(options.max_crashes) {}

// --- From the user

void dispatcher::run(const std::shared_ptr<run_wait>& wait) {
  update([&] {
    const auto refuse = [&](const failure& cause) { effects_.emplace_back([=] { wait->end(cause); }); };
    if (refusal_) return refuse(*refusal_);
    const auto known = items_.find(wait->item->id);
    if (known == items_.end()) {
      wait->item->owner = wait.get();
      track(wait->item);
      add_waiter(*wait->item, wait);
      post_add(*wait->item);
    } else if (waits_for(*known->second, wait->waiting_task())) {
      refuse(failure_of(errc::would_deadlock));
    } else {
      wait->item = known->second;
      add_waiter(*wait->item, wait);
    }
  });
}

void dispatcher::cancel(run_wait& wait) {
  update([&] {
    tracked_item& item = *wait.item;
    if (item.machine.stage() == item_stage::gone) return;
    const auto found = std::ranges::find(item.waiters, &wait, &std::shared_ptr<run_wait>::get);
    if (found == item.waiters.end()) return;
    if (item.owner == &wait) {
      feed(item, &item_machine::cancelled);
      if (takes_backlog()) store_->nudge();  // The item stays in the store.
      return;
    }
    // The task queue forgets the awaited task as the wait ends, so it must live until then.
    effects_.emplace_back(
        [ended = *found, kept = std::move(wait.awaited_task)] { ended->end(failure_of(errc::cancelled)); });
    awaited_by_.erase(wait.waiting_task());
    item.waiters.erase(found);
    item.machine.set_has_waiters(!item.waiters.empty());
  });
}

void dispatcher::wait_until_idle(std::shared_ptr<drain_wait> wait) {
  update([&] {
    idle_waits_.push_back(std::move(wait));
    is_count_due_ = true;
    end_waits_if_drained();
    if (takes_backlog()) store_->nudge();
  });
}

void dispatcher::wait_until_stopped(std::shared_ptr<drain_wait> wait) {
  update([&] {
    stop_waits_.push_back(std::move(wait));
    end_waits_if_drained();
  });
}

void dispatcher::cancel(drain_wait& wait) {
  update([&] {
    for (drain_waits* waits : {&idle_waits_, &counted_idle_waits_, &stop_waits_}) {
      const auto found = std::ranges::find(*waits, &wait, &std::shared_ptr<drain_wait>::get);
      if (found == waits->end()) continue;
      effects_.emplace_back([ended = *found] { ended->end(failure_of(errc::cancelled)); });
      waits->erase(found);
    }
  });
}

void dispatcher::stop() {
  update([&] {
    if (refusal_) return;
    refusal_ = failure_of(errc::cancelled);
    for (const item_ptr& each : items_in_order()) feed(*each, &item_machine::stopped);
    end_waits_if_drained();
  });
}

void dispatcher::shut_down() {
  stop();
  update([&] {
    for (const item_ptr& each : items_in_order()) feed(*each, &item_machine::shut_down);
  });
}

bool dispatcher::post_before_claim(const std::function<bool()>& post) {
  const std::scoped_lock lock{mutex_};
  may_have_backlog_ = true;
  halt_.reset();
  return post();
}

// --- From an item's task

result<void> dispatcher::save_progress(std::string_view id, std::string_view bytes,
                                       const std::function<void(result<void>)>& done) {
  const std::scoped_lock lock{mutex_};
  const auto found = items_.find(id);
  if (found == items_.end() || found->second->machine.stage() != item_stage::running) {
    return failure_of(errc::invalid_task, "only an item that is running here can save progress");
  }
  const item_ptr& item = found->second;
  auto on_reply = [self = shared_from_this(), item, done](const stored::save_progress& reply,
                                                          const result<void>& status) {
    if (!status) return done(status);
    if (!reply.is_accepted) return done(failure_of(errc::cancelled, "this worker has lost the item"));
    std::string saved{reply.bytes};
    self->update([&] {
      if (item->machine.stage() == item_stage::gone) return;
      item->progress.swap(saved);
      if (self->runs_alone_ == item.get()) self->runs_alone_ = nullptr;
    });
    done({});
  };
  store_->post(stored::save_progress{.bytes = bytes, .item = item->ref, .epoch = item->machine.epoch()},
               std::move(on_reply));
  return {};
}

std::string dispatcher::progress_of(std::string_view id) {
  const std::scoped_lock lock{mutex_};
  const auto found = items_.find(id);
  return found != items_.end() ? found->second->progress : "";
}

bool dispatcher::on_granted(tracked_item& item, call_context& held) {
  bool goes_on = false;
  update([&] {
    if (item.machine.stage() != item_stage::running) item.granted_at = std::chrono::steady_clock::now();
    goes_on = feed(item, &item_machine::granted) == item_action::mark_running;
    if (!goes_on || held.parts) return;
    held.parts = parts_.lock();
    held.work = item.owner != nullptr ? item.work.lock() : held.parts->handler;
    WEIR_ASSERT(held.parts && held.work);
  });
  return goes_on;
}

// The item's claim does not change while it has a task, so this needs no lock.
void dispatcher::mark_running(const item_ptr& item, std::function<void(bool)> done) {
  const stored::lease_epoch epoch = item->machine.epoch();
  std::function<void(bool)> early;
  if (item->calls_early && store_->holds_claims(epoch)) early.swap(done);
  const auto on_reply = [self = shared_from_this(), item, done](const stored::start& reply,
                                                                const result<void>& status) {
    if (status && !reply.is_accepted) {
      self->update([&] { self->feed(*item, &item_machine::claims_lost, reply.epoch); });
    }
    if (done) done(status && reply.is_accepted);
  };
  store_->post(stored::start{.id = item->id, .item = item->ref, .epoch = epoch}, on_reply);
  if (early) early(true);
}

void dispatcher::on_task_ended(tracked_item& item, result<item_value> ending, bool was_called) {
  if (ending && *ending) {
    if (const result<void> sized = check_sizes({}, **ending); !sized) ending = sized.error();
  }
  const task_end how = ending ? task_end::final : meaning_of(ending.error(), was_called);
  stored::finish request{.id = item.id};
  if (ending) {
    request.state = item_state::succeeded;
    request.result = std::move(*ending);
  } else if (how == task_end::final) {
    request.state = item_state::failed;
    request.error = ending.error().message().substr(0, stored::longest_value);
  }

  update([&] {
    item.failed = ending ? std::nullopt : std::optional{ending.error()};
    if (item.machine.stage() == item_stage::running) {
      last_task_time_ = std::chrono::steady_clock::now() - item.granted_at;
    }
    const bool would_recur = how != task_end::final && ending.error().code() != errc::would_deadlock;
    if (would_recur && item.owner == nullptr && !item.machine.has_lost_claim()) halt_ = item.failed;

    effects_.emplace_back([released = std::move(item.current_task)] {});
    for (const auto& each : item.waiters) update_dependency(each);
    if (feed(item, &item_machine::task_ended, how) == item_action::record_end) {
      post_finish(item, std::move(request));
    }
  });
}

void dispatcher::on_task_destroyed(tracked_item& item) {
  update([&] { feed(item, &item_machine::task_destroyed); });
}

// --- From the store's thread

void dispatcher::on_claims_lost(stored::lease_epoch up_to) {
  update([&] {
    last_lost_epoch_ = std::max(last_lost_epoch_, up_to);
    for (const item_ptr& each : items_in_order()) feed(*each, &item_machine::claims_lost, up_to);
  });
}

void dispatcher::on_broken(const failure& cause) {
  update([&] {
    if (refusal_ && refusal_->code() == errc::unavailable) return;
    refusal_ = cause;
    for (const item_ptr& each : items_in_order()) feed(*each, &item_machine::store_failed);
    end_waits_if_drained();
  });
}

// --- Following the machines

void dispatcher::track(const item_ptr& item) {
  unclaimed_.note_arrival(*item);
  items_.emplace(item->id, item);
}

std::vector<item_ptr> dispatcher::items_in_order() const {
  std::vector<item_ptr> all;
  all.reserve(items_.size());
  for (const auto& [id, item] : items_) all.push_back(item);
  std::ranges::sort(all, {}, &tracked_item::arrival);
  return all;
}

void dispatcher::note_stage(tracked_item& item, item_stage before) {
  const auto counter_of = [this](item_stage stage) -> std::size_t* {
    if (stage == item_stage::submitting || stage == item_stage::queued) return &queued_;
    return stage == item_stage::running ? &running_ : nullptr;
  };
  const item_stage now = item.machine.stage();
  if (std::size_t* left = counter_of(before)) --*left;
  if (std::size_t* joined = counter_of(now)) ++*joined;
  WEIR_ASSERT(queued_ + running_ <= items_.size());

  if (now == item_stage::recording) {
    if (runs_alone_ == &item) runs_alone_ = nullptr;
    if (queued_ + running_ == 0) is_claim_deferred_ = false;
  }
  if (now == item_stage::unclaimed) {
    unclaimed_.push(item);
    if (before == item_stage::recording) store_->nudge();
  } else if (now == item_stage::submitting) {
    unclaimed_.note_claimed(item);
  } else if (now != item_stage::queued) {
    unclaimed_.remove(item);
  }
}

void dispatcher::perform(tracked_item& item, item_action action) {
  switch (action) {
    // Whoever reported the event has what these need, and carries them out.
    case item_action::release_claim:
    case item_action::mark_running:
    case item_action::skip_call:
    case item_action::record_end:
    case item_action::none: break;
    case item_action::add_to_store: post_add(item); break;
    case item_action::submit_task: submit(item); break;
    case item_action::cancel_task:
      effects_.emplace_back([port = port_, unwanted = item.current_task] { port.cancel(*unwanted); });
      break;
    case item_action::cancel_task_if_uncalled:
      effects_.emplace_back(
          [port = port_, unwanted = item.current_task] { port.cancel_if_uncalled(*unwanted); });
      break;
    case item_action::report_task_end:
    case item_action::report_stored_end:
    case item_action::report_cancelled:
    case item_action::report_store_failure: report(item, action); break;
  }
}

void dispatcher::post_add(tracked_item& item) {
  const auto options = std::make_shared<const std::string>(encode_options(item.options));
  auto on_reply = [self = shared_from_this(), added = item.shared_from_this(), options](
                      stored::add& reply, const result<void>& status) {
    self->update([&] {
      if (!status || added->machine.stage() != item_stage::adding) return;
      added->ref = std::move(reply.item);
      if (reply.ended) added->ended = *std::move(reply.ended);
      self->feed(*added, reply.ended ? &item_machine::found_ended : &item_machine::added);
    });
  };
  const bool can_wait = unclaimed_.has_ready() && !item.blocks_a_task;
  store_->post(stored::add{.id = item.id,
                           .payload = item.payload,
                           .options = *options,
                           .priority = stored_priority(item.options.priority),
                           .is_for_run = true},
               std::move(on_reply), can_wait ? store_thread::flush::soon : store_thread::flush::now);
}

void dispatcher::post_finish(tracked_item& item, stored::finish request) {
  request.item = item.ref;
  request.epoch = item.machine.epoch();
  auto on_reply = [self = shared_from_this(), ended = item.shared_from_this()](stored::finish& reply,
                                                                               const result<void>& status) {
    if (!status) return;  // `on_broken` has seen to the item.
    self->update([&] {
      if (reply.state == item_state::pending || !reply.is_accepted) self->may_have_backlog_ = true;
      ended->ended = {.state = reply.state,
                      .result = std::move(reply.result).value_or(""),
                      .error = std::move(reply.error)};
      self->feed(*ended, &item_machine::recorded, reply.is_accepted);
    });
  };
  const auto when = queued_ > 0 ? store_thread::flush::soon : store_thread::flush::now;
  // Only a task that was never called lets the store close, and closing gives its claim back.
  if (!store_->post(std::move(request), std::move(on_reply), when)) {
    feed(item, &item_machine::recorded, false);
  }
}

void dispatcher::submit(tracked_item& item) {
  const bool is_coroutine = item.owner != nullptr ? item.is_work_coroutine : is_handler_coroutine_;
  item.current_task = make_item_task(shared_from_this(), item.shared_from_this(), is_coroutine);
  for (const auto& each : item.waiters) update_dependency(each);
  effects_.emplace_back(
      [self = shared_from_this(), claimed = item.shared_from_this(), added = item.current_task] {
        self->port_.add(*added, claimed->options);
        self->update([&] { self->feed(*claimed, &item_machine::submitted); });
      });
}

void dispatcher::report(tracked_item& item, item_action how) {
  std::optional<failure> cause;
  if (how == item_action::report_cancelled) cause = failure_of(errc::cancelled);
  if (how == item_action::report_store_failure) cause = refusal_;
  for (const auto& each : item.waiters) awaited_by_.erase(each->waiting_task());
  effects_.emplace_back(
      [gone = item.shared_from_this(), cause, ran_here = how == item_action::report_task_end] {
        if (gone->waiters.empty()) return;
        tell_waiters(*gone, cause ? result<outcome>{*cause} : take_outcome(*gone, ran_here));
      });

  items_.erase(item.id);
  is_count_due_ = true;
  if (how == item_action::report_cancelled) may_have_backlog_ = true;
  end_waits_if_drained();
  if (items_.empty() && takes_backlog()) store_->nudge();
}

// --- Waits

void dispatcher::add_waiter(tracked_item& item, const std::shared_ptr<run_wait>& wait) {
  item.waiters.push_back(wait);
  item.machine.set_has_waiters(true);
  if (wait->waiting_task() == nullptr) return;
  awaited_by_[wait->waiting_task()] = &item;
  item.blocks_a_task = true;
  update_dependency(wait);
  if (item.machine.stage() == item_stage::unclaimed && !claim_queue::is_held(item)) {
    unclaimed_.push(item);
    store_->nudge();
  }
}

// Whether the item's task is `target`, or waits for it through a chain of `run`s. The task queue cannot break
// such a cycle, since all its tasks have started.
bool dispatcher::waits_for(const tracked_item& item, const task* target) const {
  for (const task* next = item.current_task.get(); next != nullptr;) {
    if (next == target) return true;
    const auto awaited = awaited_by_.find(next);
    next = awaited != awaited_by_.end() ? awaited->second->current_task.get() : nullptr;
  }
  return false;
}

// Effects of two threads may run in either order, so this one repeats until it has told the latest.
void dispatcher::update_dependency(const std::shared_ptr<run_wait>& wait) {
  if (wait->waiting_task() == nullptr || wait->awaited_task == wait->item->current_task) return;
  effects_.emplace_back([self = shared_from_this(), wait, child = wait->item->current_task,
                         former = std::exchange(wait->awaited_task, wait->item->current_task)] {
    self->port_.set_awaited(*wait, child.get());
    for (std::shared_ptr<task> told = child, latest;; told = latest) {
      self->update([&] { latest = wait->awaited_task; });
      if (latest == told) break;
      self->port_.set_awaited(*wait, latest.get());
    }
  });
}

void dispatcher::end_waits_if_drained() {
  if (!items_.empty()) return;
  result<void> status;
  if (refusal_ && refusal_->code() == errc::unavailable) status = *refusal_;
  end_all(stop_waits_, status);
  if (takes_backlog()) return;  // Only the store knows whether items are left: see `post_count`.
  if (status && halt_ && halt_->code() == errc::unavailable) status = *halt_;
  if (status && has_handler_) status = failure_of(errc::cancelled, "the handler was stopped");
  end_all(idle_waits_, status);
}

void dispatcher::end_all(drain_waits& waits, const result<void>& given) {
  for (auto& each : std::exchange(waits, {})) {
    effects_.emplace_back([ended = std::move(each), given] { ended->end(given); });
  }
}

}  // namespace weir::detail::inline WEIR_ABI
