// A task's way in and out, and the queue's controls.

#include "runtime/engine.hpp"

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>

#include "runtime/section.hpp"
#include "validate.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

// About as many as fill a slab, so that the slab at most doubles their memory.
constexpr std::int64_t tasks_worth_slabs = 16'384;

void print_unobserved(const failure& unread) {
  std::string line = "weir: unobserved failure: " + unread.message();
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  static_cast<void>(std::fputs((line + '\n').c_str(), stderr));
}

}  // namespace

std::shared_ptr<engine> engine::make(const asio::any_io_executor& executor, queue_options options) {
  validate(options);
  if (!executor) throw std::invalid_argument("weir: executor must not be null");
  auto made = std::make_shared<engine>(executor_for_queue(executor), std::move(options));
  if (!made->context_->enrol(made)) {
    made->shut_down();
    made->release_executor();
  } else if (made->sharing_) {
    made->sharing_->join();
  }
  return made;
}

engine::engine(asio::any_io_executor executor, queue_options options)
    : options_(std::move(options)),
      context_(context::of(executor)),
      // Simulated runs repeat exactly, and real ones differ from process to process.
      scheduler_(options_,
                 context_->clock.is_simulated() ? 1 : static_cast<std::uint32_t>(real_now().count())),
      standing_follow_ups_(options_.shared ? 1 : 0),
      executor_(std::move(executor)),
      alarm_(std::in_place, context_->clock, executor_),
      sharing_(options_.shared ? std::make_unique<sharing>(*this) : nullptr) {}

engine::~engine() {
  release_executor();
  context_->strike(*this);
}

asio::any_io_executor engine::executor() {
  const std::scoped_lock lock{mutex_};
  if (is_dead_) return nullptr;
  context_->ensure_a_thread();
  return executor_;
}

void engine::report_unobserved(const cause_ptr& failed) const noexcept {
  if (failed->code == errc::cancelled) return;
  const auto unread = access::make<failure>(failed);
  try {
    if (options_.on_unobserved_failure) return options_.on_unobserved_failure(unread);
  } catch (...) {
    // The handler failed to report it, so we do.
    return print_unobserved(unread);
  }
  print_unobserved(unread);
}

void engine::lose_task() noexcept {
  for (std::int64_t seen = owning_tasks_.load(std::memory_order_relaxed); seen > 1;) {
    if (owning_tasks_.compare_exchange_weak(seen, seen - 1, std::memory_order_release)) return;
  }
  std::shared_ptr<engine> destroyed_after_unlocking;
  const std::scoped_lock lock{mutex_};
  if (--owning_tasks_ != 0) return;
  slabs_.close();
  destroyed_after_unlocking = std::move(kept_for_tasks_);
}

void engine::shut_down() {
  const section locked{*this};
  is_dead_ = true;
  cancel_all();
  wake_idle_waiters();
}

void engine::release_executor() noexcept {
  const std::scoped_lock lock{mutex_};
  alarm_.reset();
  executor_ = nullptr;
}

void engine::submit(task& added, const task_options& options, if_full policy) {
  added.owner = this;
  const std::int64_t others = owning_tasks_.fetch_add(1, std::memory_order_relaxed);
  if (others == 0) kept_for_tasks_ = shared_from_this();
  if (others == tasks_worth_slabs) slabs_.open();
  added.references.store(2, std::memory_order_relaxed);  // The caller's was the only one.
  ++unfinished_;
  if (added.is_permit) ++standing_follow_ups_;

  if (added.failed) return end(added, added.failed);
  if (const char* fault = scheduler_.fault_in(options))
    return end(added, cause_of(errc::invalid_task, fault));
  if (is_dead_) return end(added, cause_of(errc::cancelled));
  if (is_closed_) return end(added, cause_of(errc::closed));
  if (policy == if_full::wait) {
    scheduler_.add_when_room(added, options);
  } else if (!scheduler_.try_add(added, options)) {
    end(added, cause_of(errc::queue_full));
  }
}

void engine::submit(item& taken) {
  ++unfinished_;
  if (taken.failed) return end(taken, taken.failed);
  scheduler_.add_when_room(taken, {});
}

void engine::cancel(task& unwanted) {
  if (unwanted.run_by != nullptr) {
    request_stop(*unwanted.run_by, stop_reason::cancelled);
  } else if (unwanted.state != phase::outside && unwanted.state != phase::running) {
    end(unwanted, cause_of(errc::cancelled));
  }
}

void engine::record_call(task& called) {
  read_clock();
  scheduler_.record_call(called, !called.is_permit);
}

void engine::release_permit(task& holder) {
  scheduler_.end_attempt(holder, {});
  scheduler_.finish(holder);
  settle(holder);
}

std::optional<errc> engine::enrol(feed& begun) noexcept {
  if (is_dead_) return errc::cancelled;
  if (is_closed_) return errc::closed;
  feeds_.push_back(begun);
  return std::nullopt;
}

void engine::add_chore(feed& hungry) noexcept {
  ++unfinished_;
  chores_.push_back(hungry);
}

void engine::release_later(std::shared_ptr<void> kept) {
  releases_.push_back(std::move(kept));
  has_user_work_ = true;
}

void engine::close() {
  is_closed_ = true;
  const list<entry>& lobby = scheduler_.admission_queue();
  for (entry* next = lobby.front(); next != nullptr;) {
    auto& waiting = static_cast<task&>(*std::exchange(next, lobby.next(*next)));
    if (waiting.owner != nullptr) end(waiting, cause_of(errc::closed));
  }
}

void engine::clear() {
  while (feed* begun = feeds_.front()) begun->refuse_rest(errc::cancelled);
  for (entry* removed : scheduler_.clear()) end(static_cast<task&>(*removed), cause_of(errc::cancelled));
}

void engine::cancel_all() {
  while (task* granted = next_granted()) end(*granted, cause_of(errc::cancelled));
  clear();
  stop_running(stop_reason::cancelled);
}

void engine::stop_running(stop_reason reason) {
  for (runner* busy = runners_.front(); busy != nullptr; busy = runners_.next(*busy)) {
    if (busy->current != nullptr) request_stop(*busy, reason);
  }
}

void engine::leave_shared_limit_when_idle() {
  if (!sharing_) return;
  const section locked{*this};
  sharing_->leave_when_idle();
}

void engine::set_limit(std::int64_t limit) {
  scheduler_.set_limit(limit);
  // A stream's window follows the limit. Refilling may take the feed off the list.
  for (feed* next = feeds_.front(); next != nullptr;) std::exchange(next, feeds_.next(*next))->refill();
}

void engine::set_rates(std::vector<rate> rates) {
  scheduler_.set_rates(std::move(rates));
  read_clock();
}

queue_stats engine::stats() const noexcept {
  queue_stats snapshot = totals_;
  snapshot.limit = static_cast<std::size_t>(scheduler_.limit());
  snapshot.running = static_cast<std::size_t>(scheduler_.running());
  snapshot.pending = static_cast<std::size_t>(scheduler_.pending());
  snapshot.retries = scheduler_.retries();
  snapshot.throttles = scheduler_.throttles();
  snapshot.held_by = scheduler_.held_by();
  return snapshot;
}

void engine::count_outcome(std::optional<errc> code, std::uint64_t tasks) noexcept {
  if (!code) {
    totals_.succeeded += tasks;
    return;
  }
  switch (*code) {
    case errc::cancelled: totals_.cancelled += tasks; break;
    case errc::timed_out: totals_.timed_out += tasks; break;
    case errc::closed:
    case errc::queue_full:
    case errc::invalid_task: totals_.refused += tasks; break;
    default: totals_.failed += tasks; break;
  }
}

void engine::read_clock() {
  scheduler_.set_clock_slack(context_->clock.is_simulated() ? ticks::zero() : real_clock_slack);
  scheduler_.advance(context_->clock.now());
}

void engine::end(task& uncalled, cause_ptr reason) {
  scheduler_.remove(uncalled);
  uncalled.failed = std::move(reason);
  ending_.push_back(uncalled);
  has_user_work_ = true;
}

void engine::settle(task& ended) noexcept {
  const bool is_counted = ended.owner != nullptr;  // A feed may reuse its item as soon as it hears.
  count_outcome(ended.failed ? std::optional{ended.failed->code} : std::nullopt);
  if (ended.is_permit) --standing_follow_ups_;
  ended.settled.store(true, std::memory_order_release);
  if (ended.watched_by != nullptr) ended.watched_by->on_settled(ended);
  if (is_counted && ended.references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    unreferenced_.push_back(ended);
    has_user_work_ = true;
  }
  --unfinished_;
}

void engine::request_stop(runner& busy, stop_reason reason) {
  const stop_reason earlier = busy.stopped_by.load(std::memory_order_relaxed);
  if (earlier == reason || (earlier != stop_reason::none && reason != stop_reason::cancelled)) return;
  busy.stopped_by.store(reason, std::memory_order_release);
  const bool can_signal = busy.kind != nullptr && !is_dead_;
  stops_.push_back({busy.stop_source, can_signal ? static_cast<worker&>(busy).shared_from_this() : nullptr,
                    busy.attempts});
  has_user_work_ = true;
}

void engine::update_alarm() {
  const instant due = is_dead_ ? never : scheduler_.next_wake();
  if (due < alarm_due_) {
    context_->ensure_a_thread();
    alarm_due_ = due;
    alarm_->set(due, [weak = weak_from_this()] {
      const std::shared_ptr<engine> self = weak.lock();
      if (!self) return;
      const section locked{*self};
      self->alarm_->cancel();
      self->alarm_due_ = never;
    });
  } else if (due == never && alarm_due_ != never && (is_dead_ || !scheduler_.has_calls_to_come())) {
    // An alarm keeps its context running. But a call about to be made may well set it again.
    alarm_->cancel();
    alarm_due_ = never;
  }
}

slab_cell cell_for_task(engine& queue, std::size_t size) { return slab_cell{queue.slabs().take(size)}; }

void dispose(task* unreferenced) noexcept {
  engine* owner = unreferenced->owner;
  if (owner != nullptr && unreferenced->failed && !unreferenced->was_read) {
    owner->report_unobserved(unreferenced->failed);
  }
  if (unreferenced->is_in_slab) {
    const slab_cell freed{dynamic_cast<void*>(unreferenced)};
    std::destroy_at(unreferenced);
  } else {
    delete unreferenced;
  }
  if (owner != nullptr) owner->lose_task();
}

void cancel(task& unwanted) noexcept {
  if (unwanted.settled.load(std::memory_order_acquire)) return;
  const section locked{*unwanted.owner};
  unwanted.owner->cancel(unwanted);
}

}  // namespace weir::detail::inline WEIR_ABI
