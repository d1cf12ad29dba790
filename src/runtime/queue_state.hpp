#pragma once

// All of a queue that its lock guards. Each member function is an event: it changes the state, and notes in
// `effects` what must be done about that after unlocking. None blocks, posts or runs user code. Only
// the engine hands out a reference to this class, and whoever has one holds the lock.
//
// A task goes through these, whether it comes from `add`, from a range or from a store:
//
//   add -> (the scheduler grants a slot) -> begin_attempt -> record_call -> end_attempt -> settle
//                         ^------------------- retried or throttled -------------+
//
// Its callable is destroyed just before `settle`, outside the lock, while it still holds its slot. After a
// success the runner does that ahead of `end_attempt`, to save locking twice. Otherwise it is an effect.

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <weir/detail/feed.hpp>
#include <weir/detail/operation.hpp>
#include <weir/detail/task.hpp>
#include <weir/options.hpp>
#include <weir/stats.hpp>

#include "core/scheduler.hpp"
#include "runtime/effects.hpp"
#include "runtime/event_log.hpp"
#include "runtime/execution/clock.hpp"
#include "runtime/history_listener.hpp"
#include "runtime/nested_waits.hpp"
#include "runtime/runner_table.hpp"

namespace weir::detail::inline WEIR_ABI {

/// How a task comes in.
enum class arrival : std::uint8_t {
  if_there_is_room,
  when_there_is_room,
  /// Waits for room too. The range was accepted as a whole, so a later `close` does not refuse it.
  as_part_of_a_range,
};

/// Is called under the lock at the end of every update.
class update_listener {
 public:
  virtual ~update_listener() = default;
  virtual void on_update(queue_state& state) = 0;
};

class queue_state {
 public:
  queue_state(const engine& owner, const queue_options& options, const context_clock& clock);

  // --- The engine calls these around each event

  void begin_update() {
    has_read_clock_ = false;
    if (scheduler_.needs_time()) read_clock();
    if (events_) events_->begin_update();
  }

  /// Grants every slot that can be granted, and does what follows from that.
  void grant() {
    scheduler_.grant();
    if (scheduler_.has_reports() || reasons_to_follow_up_ != 0 || !nested.empty()) follow_up();
  }

  void end_update() {
    grant();
    if (events_) send_events();
    if (unfinished_ == 0 && !idle_waiters_.empty()) wake_idle_waiters();
  }

  [[nodiscard]] effects take_effects() noexcept;
  /// Follows effects that had work.
  void on_effects_done(effects& done);

  /// Whether a runner must be posted. Something is left for one, and none is on its way.
  [[nodiscard]] bool needs_runner() const noexcept {
    if (expected_runners != 0) return false;
    const bool has_steps = next_granted() != nullptr || !due_reads_.empty();
    return events_ ? events_->needs_delivery() || (has_steps && !events_->is_backed_up()) : has_steps;
  }
  /// Whether this update may yet do something after unlocking.
  [[nodiscard]] bool has_effects_to_come() const noexcept;
  [[nodiscard]] bool has_too_many_events() const noexcept { return events_ && events_->is_backed_up(); }

  // --- Tasks

  /// Settles the task sooner or later. Only `if_there_is_room` throws `std::bad_alloc`, with nothing changed.
  void add(task& added, const task_options& options, arrival how);
  /// Adds and begins a permit if it can start at once. Otherwise it settles, and this gives the reason.
  cause_ptr try_begin(permit_task& wanted, const task_options& options);
  /// Undoes `add`. Returns false if the task has already begun or ended.
  bool withdraw(task& added) noexcept;
  void cancel(task& unwanted);
  /// Fails a task that no runner has.
  [[gnu::noinline]] void fail(task& uncalled, cause_ptr reason) noexcept;

  // --- Attempts

  [[nodiscard]] task* next_granted() const noexcept { return static_cast<task*>(scheduler_.next_granted()); }
  void begin_attempt(runner& self, task& granted, instant now);
  /// Starts the clocks of rates and timeouts. Returns false if a pause or a stop has come since the grant.
  [[nodiscard]] bool record_call(runner& self);
  void end_attempt(runner& self, attempt_report& report);
  void end_successful_attempt(runner& self);
  /// Whether nothing but its batch could tell `try_next_input` from the steps that it stands for.
  [[nodiscard]] bool may_skip_steps() const noexcept {
    return !scheduler_.needs_time() && !events_ && reasons_to_follow_up_ == 0 && nested.empty() &&
           due_reads_.empty();
  }
  /// In one step: ends the runner's attempt, begins the next input of its batch, and adds the one after that.
  /// It halves the cost of `map`. Returns false, changing nothing, if another task wants a slot.
  [[nodiscard]] bool try_next_input(runner& self, instant now);
  void stop_running(stop_reason reason);

  // --- Waits

  void suspend(operation& wait);
  [[gnu::noinline]] void wake(operation& wait) noexcept;
  void wake_when_idle(operation& wait);

  // --- Ranges

  /// Gives the reason if it refuses.
  std::optional<errc> add_feed(feed& begun) noexcept;
  void remove_feed(feed& ended) noexcept;
  /// Has a runner read the feed's next input. The queue is not idle until `end_read`.
  void request_read(feed& reader) noexcept;
  [[nodiscard]] feed* take_read() noexcept { return due_reads_.pop_front(); }
  void end_read() noexcept { --unfinished_; }
  void count_outcome(std::optional<errc> code, std::uint64_t tasks = 1) noexcept;

  // --- The queue as a whole

  void close();
  void clear();
  void cancel_all();
  /// Its execution context is being destroyed.
  void shut_down();
  void set_paused(bool paused) noexcept { scheduler_.set_paused(paused && !is_abandoned_); }
  /// The `task_queue` is gone, so nobody could resume it.
  void abandon() noexcept;
  void set_limit(std::int64_t limit);
  void set_listener(update_listener& listener) noexcept;

  [[nodiscard]] queue_stats stats() const noexcept;
  [[nodiscard]] std::vector<running_task> running_tasks() const;
  [[nodiscard]] bool is_shut_down() const noexcept { return is_shut_down_; }
  [[nodiscard]] bool has_work() const noexcept { return unfinished_ != 0 || !feeds_.empty(); }

  [[gnu::noinline]] void read_clock();
  [[nodiscard]] scheduler& core() noexcept { return scheduler_; }

 private:
  void count_in(task& added, const task_options& options, cause_ptr refusal) noexcept;
  [[nodiscard]] cause_ptr refusal_of(const task& added, const task_options& options, arrival how) const;
  [[gnu::noinline]] void end_failed_attempt(task& ended, attempt_report& report, stop_reason stopped);
  task& detach(runner& self, const cause_ptr& failed);
  void settle(task& ended) noexcept;
  void request_stop(runner& busy, stop_reason reason);
  [[gnu::noinline]] void tell_history_of_call(const task& granted);
  [[gnu::noinline]] void tell_history_of_pauses(const key_state* key);
  [[gnu::noinline]] void follow_up();
  [[gnu::noinline]] void send_events() noexcept;
  [[gnu::noinline]] void wake_idle_waiters() noexcept;

  const context_clock* clock_;
  scheduler scheduler_;

 public:
  effects pending;
  runner_table runners;
  nested_waits nested;
  std::optional<std::weak_ptr<history_listener>> history;
  /// Runners that have been posted or started, and have yet to look for work.
  int expected_runners = 0;

 private:
  /// Tasks that have not settled, and reads and effects under way. The queue is idle at zero.
  std::int64_t unfinished_ = 0;
  /// Unsettled permits, the listener, and the feeds with options.
  std::int64_t reasons_to_follow_up_ = 0;
  std::uint64_t last_id_ = 0;
  update_listener* listener_ = nullptr;
  std::optional<event_log> events_;
  bool has_read_clock_ = false;  // In this update.
  bool is_closed_ = false;
  bool is_abandoned_ = false;
  bool is_shut_down_ = false;
  queue_stats totals_;

  list<feed> feeds_;  // Those with inputs left.
  list<feed, in_due_reads> due_reads_;
  list<operation, in_engine> idle_waiters_;
};

}  // namespace weir::detail::inline WEIR_ABI
