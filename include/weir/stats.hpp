#pragma once

#include <cstddef>
#include <cstdint>

namespace weir {

/// What keeps the next waiting task from starting.
enum class hold {
  nothing,   ///< No task waits.
  paused,    ///< `pause()`.
  limit,     ///< The limit.
  rate,      ///< One of `rates` or `cost_rates`.
  throttle,  ///< A throttle's pause, or the pace learnt from it.
  key,       ///< Its key's limit, rates, throttle, quota or outage.
  backoff,   ///< The wait before its retry.
  shared,    ///< The shared limit: what other queues hold or have spent, or its server being away.
  quota,     ///< A quota that the other side has stated.
  outage,    ///< The other side is away.
};

/// A queue at one moment. Each settled task is in exactly one of the five totals by outcome.
struct queue_stats {
  std::size_t limit = 0;
  std::size_t running = 0;
  std::size_t pending = 0;

  std::uint64_t succeeded = 0;
  /// `task_failed`, `throttled`, `would_deadlock` and `unavailable`.
  std::uint64_t failed = 0;
  std::uint64_t timed_out = 0;
  std::uint64_t cancelled = 0;
  /// `closed`, `queue_full` and `invalid_task`.
  std::uint64_t refused = 0;

  /// Attempts that failed and were scheduled again.
  std::uint64_t retries = 0;
  /// Attempts that returned `throttled(...)`.
  std::uint64_t throttles = 0;

  hold held_by = hold::nothing;
};

}  // namespace weir
