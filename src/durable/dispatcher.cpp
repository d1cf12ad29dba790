// An item's way in and out, and the durable queue's controls.

#include "durable/dispatcher.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "durable/request_wait.hpp"
#include "runtime/section.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

constexpr std::chrono::milliseconds longest_brief_task{250};

using haste = store_thread::haste;

// Such a failure says nothing of the item.
bool leaves_item_pending(const failure& cause) {
  return cause.code() == errc::cancelled || cause.code() == errc::closed || cause.code() == errc::unavailable;
}

}  // namespace

dispatcher::dispatcher(store_thread& store, std::shared_ptr<engine> queue,
                       const std::shared_ptr<durable_parts>& parts, const durable_options& options)
    : store_(store.shared_from_this()),
      engine_(std::move(queue)),
      parts_(parts),
      has_handler_(parts->handler != nullptr),
      max_crashes_(options.max_crashes) {}

std::shared_ptr<tracked_item> dispatcher::run(answer<outcome>& wait, std::shared_ptr<tracked_item> wanted) {
  if (refusal_) {
    wait.set(*refusal_);
    engine_->wake(wait);
  } else if (const auto known = items_.find(wanted->id); known != items_.end()) {
    known->second->waiters.push_back(wait);
    return known->second;
  } else {
    wanted->owner = &wait;
    wanted->waiters.push_back(wait);
    track(wanted);
    post_add(*wanted);
  }
  return wanted;
}

void dispatcher::track(const std::shared_ptr<tracked_item>& item) {
  item->arrival = arrivals_++;
  items_.emplace(item->id, item);
}

void dispatcher::move_to(tracked_item& item, stage next) {
  if (item.at == stage::queued) --queued_;
  if (item.at == stage::begun) --begun_;
  item.at = next;
  if (next == stage::queued) ++queued_;
  if (next == stage::begun) ++begun_;

  if (next == stage::unclaimed) return line_.push(item);
  if (next == stage::queued) return line_.note_claimed(item);
  line_.remove(item);
}

void dispatcher::post_add(tracked_item& item) {
  move_to(item, stage::adding);
  auto on_added = [self = shared_from_this(), added = item.shared_from_this()](stored::add& request,
                                                                               const result<void>& status) {
    const section locked{*self->engine_};
    if (!status || added->at != stage::adding) return;
    if (request.ended) return self->end_as_stored(*added, *std::move(request.ended));
    added->ticket = std::move(request.item);
    self->move_to(*added, stage::unclaimed);
  };
  store_->post(stored::add{.id = item.id, .payload = item.payload, .is_for_run = true}, std::move(on_added),
               line_.length() > 0 ? haste::can_wait : haste::urgent);
}

void dispatcher::note_begun(tracked_item& item) {
  item.begun_at = std::chrono::steady_clock::now();
  move_to(item, stage::begun);
}

void dispatcher::note_settled(tracked_item& item, result<item_value> ending) {
  if (item.at == stage::begun) {
    are_tasks_brief_ = std::chrono::steady_clock::now() - item.begun_at < longest_brief_task;
  }
  item.attempt = nullptr;
  move_to(item, stage::recording);

  result<void> status;
  if (!ending) {
    status = ending.error();
  } else if (*ending) {
    status = check_sizes({}, **ending);
  }
  stored::finish request{.id = item.id, .item = item.ticket, .term = item.term};
  if (status) {
    request.state = item_state::succeeded;
    request.result = *std::move(ending);
  } else if (!leaves_item_pending(status.error())) {
    request.state = item_state::failed;
    request.error = status.error().message().substr(0, stored::longest_value);
  } else if (item.owner == nullptr && !item.is_revoked) {
    halt_ = status.error();
  }

  auto on_answer = [self = shared_from_this(), ended = item.shared_from_this(), status](
                       stored::finish& answered, const result<void>& of_store) {
    const section locked{*self->engine_};
    if (!of_store) return self->end(*ended, of_store.error());
    self->on_recorded(*ended, answered, status);
  };
  store_->post(std::move(request), std::move(on_answer), queued_ > 0 ? haste::can_wait : haste::urgent);
}

void dispatcher::on_recorded(tracked_item& item, stored::finish& request, const result<void>& ending) {
  const bool is_pending = request.state == item_state::pending;
  if (!is_pending && request.is_accepted) {
    if (item.waiters.empty()) return end(item, outcome{});
    outcome ended{.record = {.id = item.id,
                             .payload = item.payload,
                             .state = request.state,
                             .result = std::move(request.result).value_or(""),
                             .error = std::move(request.error),
                             .crashes = item.crashes},
                  .ran_here = true};
    if (!ending) ended.failure = ending.error();
    return end(item, std::move(ended));
  }

  may_have_backlog_ = true;
  if (is_pending && ending.error().code() == errc::unavailable) return end(item, ending.error());
  const bool has_lost_claim = item.is_revoked || !is_pending;
  if (!has_lost_claim || refusal_ || item.is_withdrawn || item.waiters.empty()) {
    return end(item, failure_of(errc::cancelled));
  }
  item.is_revoked = false;
  move_to(item, stage::unclaimed);
}

void dispatcher::end(tracked_item& item, result<outcome> ending) {
  // Only the task's owner ran it. It is the first in the list, and the last to be answered.
  auto* owner = item.owner != nullptr ? item.waiters.pop_front() : nullptr;
  while (operation* other = item.waiters.front()) {
    result<outcome> shared = ending;
    if (shared) {
      shared->ran_here = false;
      shared->record.crashes = 0;
    }
    static_cast<answer<outcome>*>(other)->set(std::move(shared));
    engine_->wake(*other);
  }
  if (owner != nullptr) {
    static_cast<answer<outcome>*>(owner)->set(std::move(ending));
    engine_->wake(*owner);
  }

  move_to(item, stage::gone);
  items_.erase(items_.find(item.id));
  is_count_due_ = true;
  wake_if_drained();
}

void dispatcher::end_as_stored(tracked_item& item, record ended) {
  outcome found{.record = std::move(ended)};
  if (found.record.state == item_state::failed) found.failure = fail(found.record.error);
  end(item, std::move(found));
}

void dispatcher::end_unclaimed(const failure& cause) {
  std::vector<tracked_item*> unclaimed;
  for (const auto& [id, item] : items_) {
    if (item->at <= stage::unclaimed) unclaimed.push_back(item.get());
  }
  std::ranges::sort(unclaimed, {}, &tracked_item::arrival);
  for (tracked_item* each : unclaimed) end(*each, cause);
  wake_if_drained();
}

void dispatcher::withdraw(answer<outcome>& wait, tracked_item& item) {
  if (item.owner != &wait) {
    wait.set(failure_of(errc::cancelled));
    engine_->wake(wait);
  } else if (item.at <= stage::unclaimed) {
    may_have_backlog_ = true;  // It stays in the store.
    end(item, failure_of(errc::cancelled));
    if (takes_backlog()) store_->nudge();
  } else {
    item.is_withdrawn = true;
    if (item.attempt != nullptr) engine_->cancel(*item.attempt);
  }
}

void dispatcher::wake_when_idle(answer<void>& wait) {
  idle_waits_.push_back(wait);
  is_count_due_ = true;
  wake_if_drained();
  if (takes_backlog()) store_->nudge();
}

void dispatcher::wake_when_stopped(answer<void>& wait) {
  stop_waits_.push_back(wait);
  wake_if_drained();
}

void dispatcher::wake_if_drained() {
  if (!items_.empty()) return;
  result<void> status;
  if (refusal_ && refusal_->code() == errc::unavailable) status = *refusal_;
  wake_all(stop_waits_, status);
  if (takes_backlog()) return;  // It takes a count to tell.
  if (status && halt_ && halt_->code() == errc::unavailable) status = *halt_;
  if (status && has_handler_) status = failure_of(errc::cancelled, "the handler was stopped");
  wake_all(idle_waits_, status);
}

void dispatcher::wake_all(waits& waiting, const result<void>& given) {
  while (operation* wait = waiting.front()) {
    static_cast<answer<void>*>(wait)->set(given);
    engine_->wake(*wait);
  }
}

void dispatcher::expect_backlog() noexcept {
  may_have_backlog_ = true;
  halt_.reset();
}

void dispatcher::stop() {
  if (refusal_) return;
  refusal_ = failure_of(errc::cancelled);
  end_unclaimed(*refusal_);
}

void dispatcher::cancel_uncalled() {
  for (const auto& [id, item] : items_) {
    if (item->attempt != nullptr && item->attempt->run_by == nullptr) engine_->cancel(*item->attempt);
  }
}

void dispatcher::on_claims_lost(stored::term_number up_to) {
  const section locked{*engine_};
  last_lost_term_ = std::max(last_lost_term_, up_to);
  for (const auto& [id, item] : items_) {
    if (item->attempt == nullptr || item->term > up_to) continue;
    item->is_revoked = true;
    engine_->cancel(*item->attempt);
  }
}

// What a task did now could not be recorded, and another worker may soon be given its item.
void dispatcher::on_broken(const failure& cause) {
  const section locked{*engine_};
  if (refusal_ && refusal_->code() == errc::unavailable) return;
  refusal_ = cause;
  end_unclaimed(cause);
  for (const auto& [id, item] : items_) {
    if (item->attempt != nullptr) engine_->cancel(*item->attempt);
  }
}

}  // namespace weir::detail::inline WEIR_ABI
