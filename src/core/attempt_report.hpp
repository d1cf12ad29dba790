#pragma once

// One attempt, as a value. The owner of the scheduler makes it outside the lock, the scheduler adds what it
// knows of the call, and the policies learn from it.

#include <cstdint>
#include <optional>

#include <weir/detail/cause.hpp>
#include <weir/detail/entry.hpp>
#include <weir/options.hpp>

namespace weir {
struct quota;
}  // namespace weir

namespace weir::detail {

/// Why a running task was asked to stop. The first reason stands, unless a cancel follows.
enum class stop_reason : std::uint8_t { none, timed_out, lease_lost, cancelled };

enum class attempt_outcome : std::uint8_t {
  succeeded,
  failed,
  throttled,
  outage,
  under_way,   // It has not ended, but has stated a quota.
  not_called,  // It gave its slot back before its call, and spends nothing.
};

/// As it is made, it reports a success.
struct attempt_report {
  attempt_outcome outcome = attempt_outcome::succeeded;
  /// The owner may still change this to `cancelled` under the lock, which ends all retries.
  stop_reason stopped = stop_reason::none;
  /// Whether the task has a retry left, and its failure is of a kind to retry.
  bool may_retry = false;
  /// Whether the task is sure to settle, so that its callable can go before the lock is taken. Set it for
  /// work that cannot be called again, such as a permit.
  bool is_last = true;
  /// What the task reads if it is not called again.
  cause_ptr failure{};
  /// The wait that came with a throttle.
  std::optional<duration> stated_wait{};

  // The scheduler fills in the rest.
  entry* task = nullptr;
  /// False where the queue's policies hear of a task that has a key. Its refusals and outages are its key's.
  bool is_own = true;
  /// Whether the user has stated a rate for the task's key or queue.
  bool has_stated_rate = false;
  /// Among the limiter's calls. If the task is not its own, the number of the latest call.
  std::int64_t call_number = 0;
  /// Under way at its start, itself included. Zero if the task is not the limiter's own.
  std::int64_t calls_at_once = 0;
  std::int64_t cost = 1;
  /// Later than the truth if so many calls have followed that the limiter's log has dropped this one.
  instant start{};
  instant end{};
  /// With `under_way`.
  const quota* stated = nullptr;
};

/// Calls the user's `retry::when`, so it must run under no lock. `task` is running.
attempt_report report_failure(const retry& policy, const entry& task, cause_ptr failure,
                              stop_reason stopped) noexcept;

inline attempt_report report_not_called() noexcept {
  return {.outcome = attempt_outcome::not_called, .is_last = false};
}

}  // namespace weir::detail
