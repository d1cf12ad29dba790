#include "runtime/queue_state.hpp"

#include <new>
#include <tuple>
#include <utility>

#include "core/assert.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

// Simulated runs repeat exactly, and real ones differ from process to process.
std::uint32_t jitter_seed(const context_clock& clock) {
  return clock.is_simulated() ? 1 : static_cast<std::uint32_t>(real_now().count());
}

// Never destroyed, since tasks may fail while the program exits.
const cause_ptr& out_of_memory() {
  static const auto* const made =
      new cause_ptr{cause{.code = errc::task_failed,
                          .message = "out of memory",
                          .exception = std::make_exception_ptr(std::bad_alloc{})}};
  return *made;
}

}  // namespace

queue_state::queue_state(const engine& owner, const queue_options& options, const context_clock& clock)
    : clock_(&clock), scheduler_(options, jitter_seed(clock)), nested(owner, scheduler_) {
  // These are made on first use, which must not be when memory has run out.
  out_of_memory();
  cause_of(errc::queue_full);
  if (options.on_event) events_.emplace(options, clock);
}

// --- Tasks

void queue_state::add(task& added, const task_options& options, arrival how) {
  cause_ptr refusal;
  try {
    refusal = refusal_of(added, options, how);
    if (!refusal && how != arrival::if_there_is_room) {
      scheduler_.add_when_room(added, options);
    } else if (!refusal && !scheduler_.try_add(added, options)) {
      refusal = cause_of(errc::queue_full);
    }
  } catch (const std::bad_alloc&) {
    if (how == arrival::if_there_is_room) throw;
    refusal = out_of_memory();
  }

  count_in(added, options, std::move(refusal));
}

cause_ptr queue_state::try_begin(permit_task& wanted, const task_options& options) {
  scheduler_.grant();  // To those that have been waiting for this moment.
  cause_ptr refusal = refusal_of(wanted, options, arrival::if_there_is_room);
  if (!refusal && !scheduler_.try_begin(wanted, options)) refusal = cause_of(errc::queue_full);
  count_in(wanted, options, refusal);
  if (refusal) return refusal;
  begin_attempt(wanted.holder, wanted, clock_->now());
  std::ignore = record_call(wanted.holder);
  return nullptr;
}

void queue_state::count_in(task& added, const task_options& options, cause_ptr refusal) noexcept {
  ++unfinished_;
  set_id(added, ++last_id_);
  if (added.is_permit) ++reasons_to_follow_up_;
  if (added.owner != nullptr) {
    added.references.store(2, std::memory_order_relaxed);  // The caller's, and ours.
  }
  if (events_) events_->note_added(added, options);
  if (!refusal) return;
  added.was_refused = added.owner != nullptr;
  fail(added, std::move(refusal));
}

cause_ptr queue_state::refusal_of(const task& added, const task_options& options, arrival how) const {
  if (added.failed) return added.failed;
  const bool is_surely_sound = options.weight == 1 && options.cost == 1 && !options.timeout;
  const char* fault = is_surely_sound ? nullptr : scheduler_.fault_in(options);
  if (fault != nullptr) return cause_of(errc::invalid_task, fault);
  if (is_shut_down_) return cause_of(errc::cancelled);
  if (is_closed_ && how != arrival::as_part_of_a_range) return cause_of(errc::closed);
  return nullptr;
}

bool queue_state::withdraw(task& added) noexcept {
  const bool is_waiting = added.state == phase::waiting || added.state == phase::granted;
  if (!is_waiting || attempt_number(added) != 1) return false;
  scheduler_.remove(added);
  if (events_) events_->note(event::settled, added, 0, 0, out_of_memory());
  --unfinished_;
  added.references.store(1, std::memory_order_relaxed);
  return true;
}

void queue_state::cancel(task& unwanted) {
  if (unwanted.run_by() != nullptr) {
    request_stop(*unwanted.run_by(), stop_reason::cancelled);
  } else if (unwanted.state != phase::outside && unwanted.state != phase::running) {
    fail(unwanted, cause_of(errc::cancelled));
  }
}

void queue_state::fail(task& uncalled, cause_ptr reason) noexcept {
  WEIR_ASSERT(uncalled.run_by() == nullptr);
  if (uncalled.state == phase::awaiting_room) uncalled.was_refused = uncalled.owner != nullptr;
  scheduler_.remove(uncalled);
  uncalled.failed = std::move(reason);
  pending.finalize(uncalled);
}

void queue_state::settle(task& ended) noexcept {
  WEIR_ASSERT(!ended.settled && ended.run_by() == nullptr && unfinished_ > 0);  // Exactly once.
  const bool holds_slot = ended.state == phase::running;
  if (events_) {
    events_->note(event::settled, ended, attempt_number(ended) - (holds_slot ? 0 : 1), 0, ended.failed);
  }
  if (holds_slot) scheduler_.finish(ended);
  ended.extras.reset();  // Its job may be kept for long.
  count_outcome(ended.failed ? std::optional{ended.failed->code} : std::nullopt);  // Before anyone wakes.
  if (ended.is_permit) --reasons_to_follow_up_;
  const bool is_counted = ended.owner != nullptr;  // A feed may reuse its item as soon as it hears.
  ended.settled.store(true, std::memory_order_release);
  if (ended.observer != nullptr) ended.observer->on_settled(*this, ended);
  if (is_counted && ended.references.fetch_sub(1, std::memory_order_acq_rel) == 1) pending.dispose(ended);
  --unfinished_;
}

void queue_state::count_outcome(std::optional<errc> code, std::uint64_t tasks) noexcept {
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

// --- Attempts

void queue_state::begin_attempt(runner& self, task& granted, instant now) {
  runners.attach(self, granted, now);
  scheduler::begin(granted);
  self.must_record_call = granted.is_permit || granted.records_own_call || scheduler_.needs_time_for(granted);
  if (!self.must_record_call) scheduler_.count_call(granted);
  if (events_) {
    events_->note(event::started, granted, self.number_, self.slot_, nullptr);
    if (self.kind == nullptr) events_->hurry();  // A plain call may block this thread for long.
  }
  if (history) tell_history_of_call(granted);
  if (granted.observer != nullptr) granted.observer->on_begun(*this, granted);
}

bool queue_state::has_effects_to_come() const noexcept {
  return !pending.empty() || needs_runner() || events_ || listener_ != nullptr;
}

bool queue_state::record_call(runner& self) {
  WEIR_ASSERT(self.must_record_call);
  task& called = *self.current;
  if (!has_read_clock_) read_clock();
  const bool may_call = self.stopped_by.load() == stop_reason::none && scheduler_.may_call(called);
  if (!may_call && !called.is_permit) return false;
  self.must_record_call = false;
  self.began = scheduler_.now();
  scheduler_.record_call(called, !called.is_permit);
  return true;
}

void queue_state::end_attempt(runner& self, attempt_report& report) {
  if (report.outcome == attempt_outcome::succeeded) return end_successful_attempt(self);
  const bool was_called = report.outcome != attempt_outcome::not_called;
  end_failed_attempt(detach(self, was_called ? report.failure : cause_of(errc::cancelled)), report,
                     self.stopped_by);
}

void queue_state::end_successful_attempt(runner& self) {
  task& ended = detach(self, nullptr);
  scheduler_.end_attempt(ended, attempt_report{});
  if (history) tell_history_of_pauses(ended.key);
  settle(ended);
}

bool queue_state::try_next_input(runner& self, instant now) {
  task* next = self.current->observer->swap_with_next(*this, *self.current);
  if (next == nullptr) return false;
  count_outcome(std::nullopt);
  set_id(runners.reassign(self, *next, now), ++last_id_);
  return true;
}

task& queue_state::detach(runner& self, const cause_ptr& failed) {
  if (self.nested_wait != nullptr) nested.remove(self);
  task& ended = runners.detach(self);
  if (events_) events_->note(event::ended, ended, self.number_, self.slot_, failed);
  return ended;
}

void queue_state::end_failed_attempt(task& ended, attempt_report& report, stop_reason stopped) {
  // A cancel may have come since the report was made.
  const bool is_cancelled = is_shut_down_ || stopped == stop_reason::cancelled;
  if (is_cancelled && report.outcome == attempt_outcome::not_called) {
    return fail(ended, cause_of(errc::cancelled));
  }
  if (is_cancelled && !report.is_last) report.stopped = stop_reason::cancelled;

  read_clock();
  attempt_end decided = scheduler_.end_attempt(ended, report);
  if (history) tell_history_of_pauses(ended.key);
  // The report still owns the attempt's failure, so no user's exception is destroyed here.
  ended.failed = std::move(decided.failure);
  if (decided.settles) return pending.finalize(ended);
  WEIR_ASSERT(!is_cancelled);
  ended.failed = nullptr;
  ended.value_stands = false;
  if (ended.observer != nullptr) ended.observer->on_requeued(*this, ended);
}

void queue_state::tell_history_of_call(const task& granted) {
  const ticks window = scheduler_.longest_window(granted);
  if (window == ticks::zero()) return;
  if (const auto listener = history->lock()) listener->on_call(key_of(granted), cost_of(granted), window);
}

void queue_state::tell_history_of_pauses(const key_state* key) {
  const auto tell = [&](std::string_view name, instant until) {
    if (!scheduler_.needs_time() || until <= scheduler_.now()) return;
    if (const auto listener = history->lock()) listener->on_pause(name, scheduler_.now(), until);
  };
  tell({}, scheduler_.paused_until(nullptr));
  if (key != nullptr) tell(key->name, scheduler_.paused_until(key));
}

void queue_state::request_stop(runner& busy, stop_reason reason) {
  if (busy.current->is_permit) return;
  const stop_reason earlier = busy.stopped_by.load(std::memory_order_relaxed);
  if (earlier == reason || (earlier != stop_reason::none && reason != stop_reason::cancelled)) return;
  busy.stopped_by.store(reason, std::memory_order_release);
  const bool can_signal = busy.kind != nullptr && !is_shut_down_;
  pending.stop({busy.stop_source, can_signal ? static_cast<worker&>(busy).shared_from_this() : nullptr,
                busy.attempts});
}

void queue_state::stop_running(stop_reason reason) {
  runners.for_each([&](runner& busy) { request_stop(busy, reason); });
}

// --- What follows an event

void queue_state::follow_up() {
  for (entry* late : scheduler_.overdue()) {
    if (runner* busy = static_cast<task*>(late)->run_by()) request_stop(*busy, stop_reason::timed_out);
  }
  scheduler_.overdue().clear();

  for (entry* admitted : scheduler_.admitted()) {
    auto& accepted = static_cast<task&>(*admitted);
    if (accepted.observer != nullptr) accepted.observer->on_admitted(*this, accepted);
  }
  scheduler_.admitted().clear();

  for (rejection& each : std::exchange(scheduler_.rejected(), {})) {
    auto& uncalled = static_cast<task&>(*each.task);
    if (each.was_awaiting_room) uncalled.was_refused = uncalled.owner != nullptr;
    fail(uncalled, std::move(each.failure));
  }

  if (listener_ != nullptr) listener_->on_update(*this);
  while (scheduler_.has_computation()) pending.compute(scheduler_.take_computation());
  if (!feeds_.empty() && scheduler_.is_held_only_by_keys()) {
    for (feed* each = feeds_.front(); each != nullptr; each = feeds_.next(*each)) {
      if (each->has_options()) each->refill(*this);  // The next input may have a key that is free.
    }
  }

  // Nothing is called for a permit, so it begins here.
  for (task* first = next_granted(); first != nullptr && first->is_permit; first = next_granted()) {
    begin_attempt(static_cast<permit_task*>(first)->holder, *first, clock_->now());
  }

  // One at a time: the failure wakes a parent, after which the search is made again.
  if (nested.empty() || pending.has_tasks_to_finalize()) return;
  if (task* stuck = nested.find_deadlock()) fail(*stuck, cause_of(errc::would_deadlock));
}

void queue_state::send_events() noexcept {
  events_->note_hold(scheduler_.current_hold());
  if (!events_->needs_delivery()) return;
  // Events go in batches while a runner is on its way, but always before a waiter wakes.
  const bool can_wait =
      events_->has_had_turn() || (expected_runners != 0 && pending.empty() && !events_->is_due());
  if (can_wait && !is_shut_down_) return;  // After a shutdown no runner would come.
  events_->begin_delivery();
  pending.deliver(*events_);
}

effects queue_state::take_effects() noexcept {
  if (pending.has_work()) ++unfinished_;
  return std::move(pending);
}

void queue_state::on_effects_done(effects& done) {
  if (done.has_delivered_events()) events_->end_delivery();
  for (std::unique_ptr<computation>& each : done.computed()) scheduler_.complete(std::move(each));
  while (task* ended = done.next_finalized()) settle(*ended);
  --unfinished_;
}

void queue_state::read_clock() {
  has_read_clock_ = true;
  scheduler_.set_clock_slack(clock_->is_simulated() ? ticks::zero() : real_clock_slack);
  scheduler_.advance(clock_->now());
}

// --- Waits

void queue_state::suspend(operation& wait) {
  wait.is_suspended = true;
  nested.add(wait);
}

void queue_state::wake(operation& wait) noexcept {
  using waits = list<operation, in_engine>;
  wait.is_suspended = false;
  if (wait.parent != nullptr) nested.remove(*wait.parent);
  if (waits::is_linked(wait)) waits::remove(wait);
  pending.wake(wait);
}

void queue_state::wake_when_idle(operation& wait) {
  suspend(wait);
  idle_waiters_.push_back(wait);
  if (is_shut_down_) wake_idle_waiters();
}

void queue_state::wake_idle_waiters() noexcept {
  if ((pending.has_work() || (events_ && !events_->is_idle())) && !is_shut_down_) return;
  while (operation* wait = idle_waiters_.front()) wake(*wait);
}

// --- Ranges

std::optional<errc> queue_state::add_feed(feed& begun) noexcept {
  if (is_shut_down_) return errc::cancelled;
  if (is_closed_) return errc::closed;
  feeds_.push_back(begun);
  if (begun.has_options()) ++reasons_to_follow_up_;
  return std::nullopt;
}

void queue_state::remove_feed(feed& ended) noexcept {
  list<feed>::remove(ended);
  if (ended.has_options()) --reasons_to_follow_up_;
}

void queue_state::request_read(feed& reader) noexcept {
  ++unfinished_;
  due_reads_.push_back(reader);
}

// --- The queue as a whole

void queue_state::close() {
  is_closed_ = true;
  for (entry* each : scheduler_.awaiting_room()) {
    auto& waiting = static_cast<task&>(*each);
    if (waiting.owner != nullptr) fail(waiting, cause_of(errc::closed));
  }
}

void queue_state::clear() {
  while (feed* begun = feeds_.front()) begun->refuse_rest(*this, errc::cancelled);
  for (entry* each : scheduler_.awaiting_room()) {
    auto& waiting = static_cast<task&>(*each);
    waiting.was_refused = waiting.owner != nullptr;
  }
  for (entry* removed : scheduler_.clear()) fail(static_cast<task&>(*removed), cause_of(errc::cancelled));
}

void queue_state::cancel_all() {
  while (task* granted = next_granted()) fail(*granted, cause_of(errc::cancelled));
  clear();
  stop_running(stop_reason::cancelled);
}

void queue_state::shut_down() {
  is_shut_down_ = true;
  cancel_all();
  while (feed* closing = take_read()) closing->end_closing(*this);
  wake_idle_waiters();
}

void queue_state::abandon() noexcept {
  is_abandoned_ = true;
  set_paused(false);
}

void queue_state::set_limit(std::int64_t limit) {
  scheduler_.set_limit(limit);
  // A stream's window follows the limit. Refilling may take the feed off the list.
  for (feed* next = feeds_.front(); next != nullptr;) std::exchange(next, feeds_.next(*next))->refill(*this);
}

void queue_state::set_listener(update_listener& listener) noexcept {
  listener_ = &listener;
  ++reasons_to_follow_up_;
}

std::vector<running_task> queue_state::running_tasks() const {
  std::vector<running_task> all;
  runners.for_each([&](const runner& busy) {
    all.push_back({.id = busy.task_id,
                   .name = std::string{name_of(*busy.current)},
                   .key = std::string{key_of(*busy.current)},
                   .attempt = busy.number_,
                   .slot = busy.slot_,
                   .start = to_time_point(busy.began)});
  });
  return all;
}

queue_stats queue_state::stats() const noexcept {
  queue_stats snapshot = totals_;
  snapshot.limit = static_cast<std::size_t>(scheduler_.limit());
  snapshot.running = static_cast<std::size_t>(scheduler_.running());
  snapshot.pending = static_cast<std::size_t>(scheduler_.pending());
  snapshot.retries = scheduler_.retries();
  snapshot.throttles = scheduler_.throttles();
  snapshot.held_by = scheduler_.held_by();
  return snapshot;
}

}  // namespace weir::detail::inline WEIR_ABI
