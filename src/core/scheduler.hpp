#pragma once

// Decides who starts and when. It has no I/O, threads or clock: its owner reports events, supplies the
// time, and carries out the grants.
//
//   awaiting_room -> waiting -> granted -> running -> outside
//                     ^   ^                 |  |
//                     |   +-- sent back ----+  |
//                     +-- backing_off <--------+
//
// Entries without a key share one wait queue, and each key has its own. The next to start is the first in
// turn among the fronts that their keys let through. If the queue's limiter does not admit that one, nobody
// passes it. When an attempt ends, the policies hear of it and say what becomes of the entry (policy.hpp).
//
// No event grants anything by itself. The owner reports all that it knows and then calls `grant`, so that,
// say, a failure can cancel its siblings before its slot is given on.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <weir/detail/entry.hpp>
#include <weir/options.hpp>
#include <weir/quota.hpp>
#include <weir/stats.hpp>

#include "core/assert.hpp"
#include "core/attempt_report.hpp"
#include "core/computation.hpp"
#include "core/entry_extras.hpp"
#include "core/key_table.hpp"
#include "core/limiter.hpp"
#include "core/policies/retry_policy.hpp"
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

/// An entry that has failed without being called. It is already `outside`.
struct rejection {
  entry* task;
  cause_ptr failure;
  bool was_awaiting_room = false;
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

  // --- Arriving and leaving (admission.cpp)

  /// What is wrong with a task's options, or null. Only sound ones may be added.
  [[nodiscard]] const char* fault_in(const task_options& options) const noexcept;

  /// Returns false, changing nothing, if the entry would have to wait and has no room to.
  [[nodiscard]] bool try_add(entry& added, const task_options& options);

  /// Adds the entry, or lets it await room. It is then reported through `admitted`.
  void add_when_room(entry& added, const task_options& options);

  /// Grants the entry a slot at once, ready for `begin`. Returns false, changing nothing, if it would have to
  /// wait. Under a shared limit it always would.
  [[nodiscard]] bool try_begin(entry& added, const task_options& options);

  /// Removes an entry that is not between its call and `end_attempt`.
  void remove(entry& removed);

  /// Removes every entry that holds no slot, and returns them.
  std::vector<entry*> clear();

  /// Keeps a key in memory until `drop_key`.
  key_state& keep_key(std::string_view name);
  void drop_key(key_state& kept) noexcept;

  // --- Granting

  /// Grants every slot that can be granted, and admits all that has room.
  void grant() {
    wake_ = never;
    if (needs_time_) return grant_with_time();
    if (waiting_ != 0 && queue_limiter_.holders() < rules_.limit) grant_slots();
    if (!admission_queue_.empty()) admit_waiting();
  }

  /// The granted entry to be called next.
  [[nodiscard]] entry* next_granted() const noexcept { return granted_.front(); }

  /// Takes back the grants that have not begun: those of one key or, given null, all.
  void revoke_grants(const key_state* of_key);

  // --- Attempts (attempts.cpp)

  /// Makes a granted entry running. `record_call` or `count_call` must follow, unless it is never called.
  static void begin(entry& granted) noexcept {
    WEIR_ASSERT(granted.state == phase::granted);
    list<entry>::remove(granted);
    granted.state = phase::running;
  }

  /// Whether a begun entry's call needs `record_call`, and not just `count_call`.
  [[nodiscard]] bool needs_time_for(const entry& begun) const noexcept {
    return needs_time_ || timeout_ != ticks::zero() || begun.extras;
  }

  /// False if a pause or the like has come since the grant of an entry whose call is not yet recorded.
  [[nodiscard]] bool may_call(const entry& begun) const noexcept;

  /// Reports the call at the current time.
  void record_call(entry& called, bool times_out = true);

  /// Reports the call without its time.
  void count_call(entry& called) noexcept {
    WEIR_ASSERT(!needs_time_ && called.has_reservation && cost_of(called) == 1);
    queue_limiter_.count_call();
    number_call(called, queue_limiter_);
  }
  [[nodiscard]] bool has_calls_to_come() const noexcept { return queue_limiter_.reserved() != 0; }
  [[nodiscard]] bool has_unclocked_calls() const noexcept { return queue_limiter_.has_unclocked_calls(); }

  // What a running entry says once its call is reported. `advance` must come first.
  void note_quota(entry& running, const quota& stated);
  void set_cost(entry& running, std::int64_t cost);

  /// Tells the policies of a running entry's attempt. Unless that succeeded, `advance` must come first.
  attempt_end end_attempt(entry& ended, const attempt_report& report) {
    WEIR_ASSERT(ended.state == phase::running);
    if (report.outcome != attempt_outcome::succeeded) return end_failed_attempt(ended, report);
    if (needs_time_) end_successful_attempt(ended);
    return {};
  }

  /// `remove` for an entry whose attempt has ended.
  void finish(entry& ended);

  /// If `next` alone wants a slot, and no rule needs the time, gives it that of `succeeded` and counts its
  /// call. `succeeded` takes its place, as a newcomer. Neither may have options. Otherwise returns false.
  [[nodiscard]] bool try_swap(entry& succeeded, entry& next) noexcept;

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

  [[nodiscard]] bool has_reports() noexcept {
    if (!may_have_reports_) return false;
    may_have_reports_ = !admitted_.empty() || !overdue_.empty() || !rejected_.empty() || has_computation();
    return may_have_reports_;
  }
  [[nodiscard]] std::vector<entry*>& admitted() noexcept { return admitted_; }
  /// Running entries whose timeouts have passed.
  [[nodiscard]] std::vector<entry*>& overdue() noexcept { return overdue_; }
  [[nodiscard]] std::vector<rejection>& rejected() noexcept { return rejected_; }

  // --- Long computations. A limiter grants nothing until its own has been taken, run and completed.

  [[nodiscard]] bool has_computation() const noexcept { return !computations_.empty(); }
  [[nodiscard]] std::unique_ptr<computation> take_computation() noexcept;
  void complete(std::unique_ptr<computation> done);

  // --- State

  [[nodiscard]] std::int64_t limit() const noexcept { return rules_.limit; }
  [[nodiscard]] std::int64_t running() const noexcept { return queue_limiter_.holders(); }
  [[nodiscard]] std::int64_t pending() const noexcept { return waiting_ + backing_off_; }
  [[nodiscard]] std::size_t keys_in_memory() const noexcept { return keys_.size(); }
  [[nodiscard]] std::uint64_t retries() const noexcept { return retry_.retries(); }
  [[nodiscard]] std::uint64_t throttles() const noexcept { return throttles_; }
  [[nodiscard]] hold held_by() const noexcept;
  /// Like `held_by`, but where a key is held it gives that key's own reason.
  [[nodiscard]] hold_state current_hold() const noexcept;
  [[nodiscard]] bool has_awaiting_room() const noexcept {
    return !admission_queue_.empty() || awaiting_keys_ != 0;
  }
  [[nodiscard]] std::vector<entry*> awaiting_room() const;
  /// Here or, under a shared limit, elsewhere. An entry with another key could then pass all that wait.
  [[nodiscard]] bool is_held_only_by_keys() const noexcept {
    return !paused_ && (waiting_ != 0 || awaiting_keys_ != 0) && first_in_turn() == nullptr;
  }
  /// The longest window of the rates that count the entry's calls. Zero if there is none.
  [[nodiscard]] ticks longest_window(const entry& member) const noexcept;
  /// The end of a throttle's pause or of a spent quota: one key's or, given null, the queue's.
  [[nodiscard]] instant paused_until(const key_state* key) const noexcept {
    const limiter& own = key != nullptr ? key->limits : queue_limiter_;
    return own.is_in_outage() ? instant::min() : own.closed_until();
  }

  // --- Under a shared limit (shared_grants.cpp)

  /// The entry that only the shared limit keeps from starting next, or null.
  [[nodiscard]] entry* next_startable() const noexcept;
  [[nodiscard]] bool waits_for_others() const noexcept;
  /// Follows `grant`, so that `next_wake` covers the time when there will be a `next_startable`.
  void wake_when_startable() noexcept;

  /// The entries that would be granted, in order, if the limit were not shared. Needs the reports emptied.
  std::vector<entry*> preview_grants(std::size_t most);
  /// Grants the first that waits under a key, or given null the first without one, if it can start.
  void grant_first_of(key_state* key, std::int32_t most_weight, std::int64_t most_cost);

  /// Keys that `pause_for` has paused. The owner empties it.
  [[nodiscard]] std::vector<std::string>& paused_keys() noexcept { return paused_keys_; }

  /// While a key is held elsewhere, other keys pass it.
  void set_held_elsewhere(key_state& key, bool is_held);

  [[nodiscard]] limiter& queue_limiter() noexcept { return queue_limiter_; }
  [[nodiscard]] instant now() const noexcept { return now_; }

  // --- Nested waits (deadlock.cpp)

  void note_nested_wait(const entry& parent, bool begins);

  /// A child that can never start, preferring the end of `waits`, or null. Valid after `grant`.
  [[nodiscard]] entry* find_deadlock(std::span<const nested_wait> waits) const;

 private:
  wait_queue& wait_queue_of(const entry& member) noexcept {
    return member.key != nullptr ? member.key->waiting : unkeyed_;
  }
  /// The one whose policies judge the entry's attempts.
  limiter& limiter_of(const entry& member) noexcept {
    return member.key != nullptr ? member.key->limits : queue_limiter_;
  }

  // Waiting and granting.
  [[nodiscard]] entry* first_in_turn() const noexcept;
  void start_waiting(entry& joining);
  void stop_waiting(entry& leaving) noexcept;
  void grant_with_time();
  void grant_slots();
  [[nodiscard]] bool start_computation(const entry& next);
  void give_slot(entry& next) noexcept;
  void release_slot(entry& holder) noexcept;
  void revoke(entry& granted);
  void refile(key_state* changed) noexcept;
  void set_timer(entry& timed, instant due);
  void clear_timer(entry& timed) noexcept;
  void end_timer(entry& due);

  // Arriving and leaving.
  void add_with_care(entry& added, std::string_view key);
  void join_queue(entry& added);
  [[nodiscard]] bool has_room_for(const entry& newcomer);
  [[nodiscard]] bool key_has_room_for(const entry& newcomer);
  [[nodiscard]] bool could_start_now(const entry& newcomer);
  [[nodiscard]] instant could_start_at(const entry& newcomer) const noexcept;
  void admit_waiting();
  void admit_from_keys();
  void stop_awaiting_key(entry& leaving) noexcept;
  void reject(entry& uncalled, cause_ptr failure);
  void reject_hopeless();
  [[nodiscard]] std::vector<entry*> remove_waiting(key_state* of_key);
  void withdraw_reports(entry& gone) noexcept;
  void detach_key(entry& gone) noexcept;

  // Attempts.
  static void number_call(entry& called, const limiter& own) noexcept {
    called.has_reservation = false;
    called.order = own.calls_made();
    called.calls_at_once =
        static_cast<std::uint16_t>(std::min<std::int64_t>(own.calls_under_way(), UINT16_MAX));
  }
  void end_successful_attempt(entry& ended);
  attempt_end end_failed_attempt(entry& ended, const attempt_report& report);
  [[nodiscard]] attempt_report describe(entry& called, attempt_report report) noexcept;
  void tell_policies(const attempt_report& report, verdict& decided);
  void carry_out(const verdict& decided, key_state* key);
  void call_again(entry& failed, const verdict& decided);
  void end_yielding(wait_queue& waiting, bool after_outage);

  // Deadlocks.
  [[nodiscard]] bool is_stuck(const entry& child, std::int64_t stuck_weight) const noexcept;
  [[nodiscard]] bool is_standstill(std::span<const nested_wait> waits) const noexcept;

  limiter_rules rules_;
  limiter queue_limiter_{rules_};
  key_table keys_;
  retry_policy retry_;
  std::int64_t max_pending_;
  std::int64_t per_key_max_pending_;
  ticks timeout_;   // Zero for none.
  ticks max_wait_;  // Likewise.
  bool has_fair_keys_;
  bool is_shared_;
  bool paused_;
  bool grants_by_itself_ = !paused_ && !is_shared_;
  bool needs_time_;

  list<entry> admission_queue_;
  list<key_state> keys_with_room_;  // Those whose first entry that awaits room may have it now.
  wait_queue unkeyed_;
  list<entry> granted_;
  std::multimap<instant, entry*> timers_;

  bool may_have_reports_ = false;  // Set whenever one of the next four grows.
  std::vector<entry*> admitted_;
  std::vector<entry*> overdue_;
  std::vector<rejection> rejected_;
  std::vector<std::unique_ptr<computation>> computations_;  // Not yet taken.
  std::int64_t unfinished_computations_ = 0;
  std::vector<std::string> paused_keys_;

  std::int64_t waiting_ = 0;
  std::int64_t backing_off_ = 0;
  std::int64_t awaiting_keys_ = 0;  // Entries that await room under their keys.
  std::int64_t arrivals_ = 0;
  std::uint64_t throttles_ = 0;
  instant now_{};
  instant wake_ =
      never;  // When the queue's limiter lets the first in turn, or one that awaits room, through.
};

// Every task passes through what follows, so it is here to be inlined.

inline bool scheduler::try_add(entry& added, const task_options& options) {
  add_when_room(added, options);
  if (added.state != phase::awaiting_room) return true;
  remove(added);
  return false;
}

inline void scheduler::add_when_room(entry& added, const task_options& options) {
  WEIR_ASSERT(added.state == phase::outside);
  added.priority = options.priority;
  added.weight = static_cast<std::int32_t>(options.weight);
  if (options.timeout) extras_of(added).timeout = std::max(to_ticks(*options.timeout), ticks{1});
  if (options.cost != 1) extras_of(added).cost = options.cost;
  if (!options.name.empty()) extras_of(added).name = options.name;
  const bool is_plain = options.key.empty() && max_wait_ == ticks::zero();
  if (is_plain && pending() < max_pending_ && admission_queue_.empty()) return start_waiting(added);
  add_with_care(added, options.key);
}

inline void scheduler::finish(entry& ended) {
  WEIR_ASSERT(ended.state == phase::running);
  release_slot(ended);
  ended.state = phase::outside;
  if (ended.key != nullptr) detach_key(ended);
}

inline bool scheduler::try_swap(entry& succeeded, entry& next) noexcept {
  const bool is_alone = (next.state == phase::waiting || next.state == phase::granted) &&
                        waiting_ + queue_limiter_.reserved() == 1 && admission_queue_.empty();
  const bool is_free = grants_by_itself_ && queue_limiter_.weight() <= rules_.limit;
  if (!is_alone || !is_free || needs_time_for(next) || succeeded.extras) return false;
  WEIR_ASSERT(succeeded.state == phase::running && succeeded.weight == 1 && next.weight == 1);
  list<entry>::replace(next, succeeded);
  succeeded.state = std::exchange(next.state, phase::running);
  succeeded.has_reservation = succeeded.state == phase::granted;
  succeeded.order = ++arrivals_;
  queue_limiter_.count_call_without_grant();
  number_call(next, queue_limiter_);
  return true;
}

inline entry* scheduler::first_in_turn() const noexcept {
  entry* unkeyed = unkeyed_.front();
  const key_state* key = keys_.first_open();
  if (key == nullptr) return unkeyed;
  const bool goes_before =
      unkeyed != nullptr && !unkeyed->yields && unkeyed_.front_turn() < key->place->first;
  return goes_before ? unkeyed : key->waiting.front();
}

inline void scheduler::grant_slots() {
  while (grants_by_itself_) {
    entry* next = first_in_turn();
    if (next == nullptr || !queue_limiter_.fits(*next)) return;
    if (needs_time_) {
      const instant opens = queue_limiter_.opens_at(*next);
      if (opens > now_) wake_ = std::min(wake_, opens);
      if (opens > now_ || queue_limiter_.rejection(*next, now_)) return;
      if (start_computation(*next)) continue;
    }
    give_slot(*next);
    if (waiting_ == 0 || queue_limiter_.holders() >= rules_.limit) return;  // As after most grants.
  }
}

inline void scheduler::give_slot(entry& next) noexcept {
  WEIR_ASSERT(next.state == phase::waiting && !paused_);
  stop_waiting(next);
  if (has_fair_keys_) wait_queue_of(next).take_turn(next, ++arrivals_);
  next.state = phase::granted;
  next.has_reservation = true;
  granted_.push_back(next);
  queue_limiter_.enter(next);
  if (next.key == nullptr) return;
  WEIR_ASSERT(next.key->limits.admits(next, now_));
  next.key->limits.enter(next);
  refile(next.key);
}

inline void scheduler::refile(key_state* changed) noexcept {
  if (changed == nullptr) return;
  if (!changed->awaiting_room.empty() && !list<key_state>::is_linked(*changed)) {
    keys_with_room_.push_back(*changed);
  }
  keys_.refile(*changed, now_);
}

inline void scheduler::start_waiting(entry& joining) {
  wait_queue_of(joining).push_back(joining);  // First, since it may throw.
  joining.state = phase::waiting;
  joining.order = ++arrivals_;
  ++waiting_;
  if (joining.key != nullptr && joining.key->waiting.front() == &joining) refile(joining.key);
}

inline void scheduler::stop_waiting(entry& leaving) noexcept {
  wait_queue_of(leaving).remove(leaving);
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
