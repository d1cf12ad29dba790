#pragma once

// Decides who starts and when. It has no I/O, threads or clock: its owner reports events, supplies the
// time, and carries out the grants.
//
//   awaiting_room -> waiting -> granted -> running -> outside
//                ^   ^                  |  |
//                |   +---- throttled ---+  |
//                +-- backing_off <- retry -+
//
// Entries without a key wait in one line, and each key has a line of its own. The next to start is the
// first in turn among the heads of the lines that their keys let through. If that one does not fit, nobody
// passes it.
//
// No event grants anything by itself. The owner reports all that it knows and then calls `grant`, so that,
// say, a failure can cancel its siblings before its slot is given on.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <string_view>
#include <vector>

#include <weir/detail/entry.hpp>
#include <weir/options.hpp>
#include <weir/quota.hpp>
#include <weir/stats.hpp>

#include "core/attempt_report.hpp"
#include "core/computation.hpp"
#include "core/entry_extras.hpp"
#include "core/key_table.hpp"
#include "core/limiter.hpp"
#include "core/wait_queue.hpp"

namespace weir::detail {

/// A running entry that waits for another entry of the same scheduler.
struct nested_wait {
  entry* parent;
  /// Null if the wait is about to move on by itself.
  entry* child;
  /// False if something other than `child` could end the wait too.
  bool needs_child;
};

/// An entry that a policy has failed without calling it. It is already `outside`.
struct rejection {
  entry* task;
  cause_ptr failure;
};

struct attempt_end {
  /// If so, the entry keeps its slot until `finish`. Otherwise it waits again.
  bool settles = true;
  cause_ptr failure{};
};

/// Why the next waiting entry does not start.
struct hold_state {
  hold reason = hold::nothing;
  /// The key that is held, if the reason is one key's own. Valid until the next event.
  std::string_view key{};
  /// `never` if it is not known.
  instant until = never;
};

class scheduler {
 public:
  explicit scheduler(const queue_options& options, std::uint32_t jitter_seed = 1);
  scheduler(const scheduler&) = delete;
  scheduler& operator=(const scheduler&) = delete;
  ~scheduler() = default;

  // --- Time

  /// Whether `advance` must come before each event. While it need not, nobody has to read a clock.
  [[nodiscard]] bool needs_time() const noexcept { return needs_time_; }
  void advance(instant now);

  /// When `advance` next has something to do, as of the last `grant`.
  [[nodiscard]] instant next_wake() const noexcept;

  /// Widens each rate's window by 1%, up to `slack`. A task reads a real clock a little after we do.
  void set_clock_slack(ticks slack) noexcept;

  // --- Arriving and leaving

  /// What is wrong with a task's options, or null. Only sound ones may be added.
  [[nodiscard]] const char* fault_in(const task_options& options) const noexcept;

  /// Returns false, changing nothing, if the entry would have to wait and has no room to.
  [[nodiscard]] bool try_add(entry& added, const task_options& options);

  /// Adds the entry, or puts it in the lobby, whence it is reported through `admitted`.
  void add_when_room(entry& added, const task_options& options);

  /// Grants the entry a slot at once, ready for `begin`. Returns false, changing nothing, if it would have to
  /// wait. Under a shared limit it always would.
  [[nodiscard]] bool try_begin(entry& added, const task_options& options);

  /// Removes an entry in any phase but `outside`.
  void remove(entry& removed);

  /// Keeps a key in memory until `drop_key`.
  key_state& keep_key(std::string_view name);
  void drop_key(key_state& kept);

  // --- Granting and calling

  /// Grants every slot that can be granted, and admits from the lobby all that has room.
  void grant() {
    wake_ = never;
    if (waiting_ != 0 && queue_limiter_.holders() < rules_.limit) grant_slots();
    if (!admission_queue_.empty()) admit_waiting();
  }

  /// The granted entry to be called next.
  [[nodiscard]] entry* next_granted() const noexcept { return granted_.front(); }

  /// Makes a granted entry running. One of the next two must follow, unless the entry is removed.
  static void begin(entry& granted) noexcept {
    list<entry>::remove(granted);
    granted.state = phase::running;
  }

  /// Whether a begun entry's call needs `record_call`, and not just `count_call`.
  [[nodiscard]] bool needs_time_for(const entry& begun) const noexcept {
    return needs_time_ || timeout_ != ticks::zero() || begun.extras;
  }

  /// False if a pause or the like has come since the grant of an entry whose call is not yet recorded.
  [[nodiscard]] bool may_call(const entry& begun) const noexcept {
    return queue_limiter_.paused_until() <= now_ &&
           (begun.key == nullptr || begun.key->limits.paused_until() <= now_);
  }

  /// Reports the call at the current time.
  void record_call(entry& called, bool times_out = true);

  /// Reports the call without its time. Only while `needs_time` is false.
  void count_call(entry& called) noexcept {
    queue_limiter_.count_call();
    number_call(called, queue_limiter_);
  }
  [[nodiscard]] bool has_calls_to_come() const noexcept { return queue_limiter_.reserved() != 0; }
  [[nodiscard]] bool has_unclocked_calls() const noexcept { return queue_limiter_.has_unclocked_calls(); }

  // --- What a running entry says once its call is reported. `advance` must come first.

  void note_quota(entry& running, const quota& stated);
  void set_cost(entry& running, std::int64_t cost);

  // --- Ends of attempts

  /// Tells the policies of a running entry's attempt. Unless that succeeded, `advance` must come first.
  attempt_end end_attempt(entry& ended, const attempt_report& report) {
    if (report.outcome != attempt_outcome::succeeded) return end_failed_attempt(ended, report);
    if (needs_time_ && !ended.has_reservation) tell_pacers(ended);
    return {};
  }

  /// `remove` for a running entry.
  void finish(entry& ended);

  /// Takes back the grants that have not been called: those of one key or, given null, all.
  void revoke_grants(const key_state* of_key);

  // --- Control

  void set_paused(bool paused) noexcept {
    paused_ = paused;
    grants_by_itself_ = !paused && !is_shared_;
  }
  void set_limit(std::int64_t limit) noexcept { rules_.limit = limit; }
  void set_rates(std::vector<rate> rates);
  // `advance` must come before these.
  /// Holds one key or, given an empty one, all.
  void pause_for(duration length, std::string_view key);
  void set_key_limits(std::string_view key, const key_limits& limits);
  /// Counts a call of an earlier run against the rates of the queue and of `key`. Oldest first.
  void restore_call(duration ago, std::string_view key, std::int64_t cost);

  // --- Reports, which the owner empties

  [[nodiscard]] bool has_reports() const noexcept {
    return !admitted_.empty() || !overdue_.empty() || !rejected_.empty() || has_computation();
  }
  [[nodiscard]] std::vector<entry*>& admitted() noexcept { return admitted_; }
  /// Running entries whose timeouts have passed.
  [[nodiscard]] std::vector<entry*>& overdue() noexcept { return overdue_; }
  [[nodiscard]] std::vector<rejection>& rejected() noexcept { return rejected_; }

  // --- Long computations. A limiter grants nothing until its own has been taken, run and completed.

  [[nodiscard]] bool has_computation() const noexcept { return computation_ != nullptr; }
  [[nodiscard]] std::unique_ptr<computation> take_computation() { return std::move(computation_); }
  void complete(std::unique_ptr<computation> done) { computation_ = std::move(done); }

  // --- State

  [[nodiscard]] std::int64_t limit() const noexcept { return rules_.limit; }
  [[nodiscard]] std::int64_t running() const noexcept { return queue_limiter_.holders(); }
  [[nodiscard]] std::int64_t pending() const noexcept { return waiting_ + backing_off_; }
  [[nodiscard]] std::size_t keys_in_memory() const noexcept { return keys_.size(); }
  [[nodiscard]] std::uint64_t retries() const noexcept { return retries_; }
  [[nodiscard]] std::uint64_t throttles() const noexcept { return throttles_; }
  /// How long an entry's call counts against some rate. Zero if it counts against none.
  [[nodiscard]] ticks longest_window(const entry& task) const noexcept {
    return std::max(queue_limiter_.longest_window(),
                    task.key != nullptr ? task.key->limits.longest_window() : ticks{});
  }
  /// The end of the pause of a key or, given null, of the queue.
  [[nodiscard]] instant paused_until(const key_state* key) const noexcept {
    return (key != nullptr ? key->limits : queue_limiter_).paused_until();
  }
  [[nodiscard]] hold held_by() const noexcept;
  /// Like `held_by`, but where a key is held it gives that key's own reason.
  [[nodiscard]] hold_state current_hold() const noexcept;
  [[nodiscard]] bool has_awaiting_room() const noexcept { return !admission_queue_.empty(); }
  [[nodiscard]] std::vector<entry*> awaiting_room() const;
  /// Here or, under a shared limit, elsewhere. An entry with another key could then pass all that wait.
  [[nodiscard]] bool is_held_only_by_keys() const noexcept {
    return !paused_ && waiting_ != 0 && first_in_turn() == nullptr;
  }
  [[nodiscard]] const list<entry>& admission_queue() const noexcept { return admission_queue_; }

  /// Removes every entry that holds no slot, and returns them.
  std::vector<entry*> clear();

  // --- Under a shared limit (shared_grants.cpp)

  /// The entry that only the shared limit keeps from starting next, or null.
  [[nodiscard]] entry* next_startable() const noexcept;
  [[nodiscard]] bool waits_for_others() const noexcept;
  /// Follows `grant`, so that `next_wake` covers the time when there will be a `next_startable`.
  void wake_when_startable() noexcept;

  /// The entries that would be granted, in order, if the limit were not shared. Needs the reports emptied.
  std::vector<entry*> preview_grants(std::size_t most);
  /// Grants the first in a key's line, or given null the first without a key, if it can start.
  void grant_first_of(key_state* key, std::int32_t most_weight);

  /// While a key is held elsewhere, other keys pass it.
  void set_held_elsewhere(key_state& key, bool is_held);

  [[nodiscard]] const limiter& queue_limiter() const noexcept { return queue_limiter_; }
  [[nodiscard]] instant now() const noexcept { return now_; }

  // --- Nested waits (deadlock.cpp)

  void note_nested_wait(const entry& parent, bool begins);

  /// A child that can never start, preferring the end of `waits`, or null. Valid after `grant`.
  [[nodiscard]] entry* find_deadlock(std::span<const nested_wait> waits) const;

 private:
  [[nodiscard]] entry* first_in_turn() const noexcept;
  [[nodiscard]] instant could_start_at(const entry& newcomer) const noexcept;
  [[nodiscard]] bool has_room_for(const entry& newcomer);
  [[nodiscard]] bool is_stuck(const entry& child, std::int64_t stuck_weight) const noexcept;
  [[nodiscard]] bool is_standstill(std::span<const nested_wait> waits) const noexcept;

  static void number_call(entry& called, const limiter& own) noexcept {
    called.has_reservation = false;
    called.order = own.calls_made();
    called.calls_at_once =
        static_cast<std::uint16_t>(std::min<std::int64_t>(own.calls_under_way(), UINT16_MAX));
  }

  wait_queue& line_of(const entry& member) noexcept {
    return member.key != nullptr ? member.key->waiting : unkeyed_;
  }
  attempt_end end_failed_attempt(entry& ended, const attempt_report& report);
  void retry(entry& failed, ticks delay);
  void throttle(const entry& refused, ticks pause, bool stated);
  void send_back(entry& refused);
  void add_with_care(entry& added, std::string_view key);
  void withdraw_reports(entry& gone) noexcept;
  void detach_key(entry& gone);
  void tell_pacers(const entry& accepted);
  void attach_key(entry& added, std::string_view key);
  void refile_key(const entry& changed);
  void join_line(entry& joining);
  void leave_line(entry& leaving) noexcept;
  void release_slot(entry& holder) noexcept;
  void set_timer(entry& timed, ticks delay);
  void clear_timer(entry& timed) noexcept;
  void grant_slots();
  void give_slot(entry& next);
  void revoke(entry& granted);
  void admit_waiting();

  limiter_rules rules_;
  limiter queue_limiter_{rules_};
  key_table keys_;
  std::int64_t max_pending_;
  ticks timeout_;
  weir::retry retry_;
  weir::throttle throttle_;
  std::minstd_rand jitter_;
  bool is_shared_;
  bool paused_;
  bool grants_by_itself_ = !paused_ && !is_shared_;
  bool needs_time_;

  list<entry> admission_queue_;
  wait_queue unkeyed_;
  list<entry> granted_;
  std::multimap<instant, entry*> timers_;
  std::vector<rejection> rejected_;
  std::unique_ptr<computation> computation_;
  std::uint64_t retries_ = 0;
  std::uint64_t throttles_ = 0;
  std::vector<entry*> admitted_;
  std::vector<entry*> overdue_;

  std::int64_t waiting_ = 0;
  std::int64_t backing_off_ = 0;
  std::int64_t arrivals_ = 0;
  instant now_{};
  instant wake_ = never;  // When a rate or a throttle lets the first in turn, or in the lobby, through.
};

// Every task passes through what follows, so it is here to be inlined.

inline bool scheduler::try_add(entry& added, const task_options& options) {
  add_when_room(added, options);
  if (added.state != phase::awaiting_room) return true;
  remove(added);
  return false;
}

inline void scheduler::add_when_room(entry& added, const task_options& options) {
  const std::string_view key = options.key;
  added.priority = options.priority;
  added.weight = static_cast<std::int32_t>(options.weight);
  if (options.timeout) extras_of(added).timeout = std::max(to_ticks(*options.timeout), ticks{1});
  if (options.cost != 1) extras_of(added).cost = options.cost;
  if (!options.name.empty()) extras_of(added).name = options.name;
  if (key.empty() && pending() < max_pending_ && admission_queue_.empty()) return join_line(added);
  add_with_care(added, key);
}

inline void scheduler::finish(entry& ended) {
  release_slot(ended);
  ended.state = phase::outside;
  if (ended.key != nullptr) detach_key(ended);
}

inline entry* scheduler::first_in_turn() const noexcept {
  entry* unkeyed = unkeyed_.front();
  entry* keyed = keys_.front();
  if (keyed == nullptr) return unkeyed;
  return unkeyed != nullptr && turn_of(*unkeyed) < turn_of(*keyed) ? unkeyed : keyed;
}

inline void scheduler::grant_slots() {
  while (grants_by_itself_) {
    entry* next = first_in_turn();
    if (next == nullptr || !queue_limiter_.fits(*next)) return;
    if (needs_time_) {
      const instant opens = queue_limiter_.opens_at();
      wake_ = opens > now_ ? opens : never;
      if (opens > now_) return;
    }
    give_slot(*next);
  }
}

inline void scheduler::give_slot(entry& next) {
  leave_line(next);
  next.state = phase::granted;
  next.has_reservation = true;
  granted_.push_back(next);
  queue_limiter_.enter(next);
  if (next.key != nullptr) next.key->limits.enter(next);
  refile_key(next);
}

inline void scheduler::refile_key(const entry& changed) {
  if (changed.key != nullptr) keys_.refile(*changed.key, now_);
}

inline void scheduler::join_line(entry& joining) {
  joining.state = phase::waiting;
  joining.order = ++arrivals_;
  ++waiting_;
  line_of(joining).push_back(joining);
  refile_key(joining);
}

inline void scheduler::leave_line(entry& leaving) noexcept {
  line_of(leaving).remove(leaving);
  --waiting_;
}

inline void scheduler::release_slot(entry& holder) noexcept {
  queue_limiter_.leave(holder);
  if (holder.key != nullptr) holder.key->limits.leave(holder);
  holder.has_reservation = false;
  clear_timer(holder);
  if (!overdue_.empty()) withdraw_reports(holder);
}

inline void scheduler::clear_timer(entry& timed) noexcept {
  if (!timed.extras || !timed.extras->timer) return;
  timers_.erase(*timed.extras->timer);
  timed.extras->timer.reset();
}

}  // namespace weir::detail
