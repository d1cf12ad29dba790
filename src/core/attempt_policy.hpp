#pragma once

#include <cstdint>

#include <weir/detail/entry.hpp>
#include <weir/failure.hpp>
#include <weir/options.hpp>

namespace weir::detail {

/// Why a running task was asked to stop. The first reason stands, unless a cancel follows.
enum class stop_reason : std::uint8_t { none, timed_out, lease_lost, cancelled };

/// What follows from one attempt.
struct verdict {
  enum class action : std::uint8_t {
    settle,
    retry,
    send_back,  // It was throttled.
    rerun,      // It was stopped through no fault of its own, and spends nothing.
  };

  static constexpr ticks no_pause{-1};

  action next = action::settle;
  bool was_throttled = false;
  bool pause_was_stated = false;
  ticks pause = no_pause;
};

/// Judges an attempt that failed with `failed`, and replaces that with what the task is to read.
/// Calls the user's `retry::when`.
verdict judge_failure(const queue_options& options, const entry& task, stop_reason stopped,
                      cause_ptr& failed) noexcept;

/// The wait after `earlier_retries` retries. `chance` is uniform between 0 and 1.
ticks backoff_delay(const retry& policy, std::uint32_t earlier_retries, double chance) noexcept;

}  // namespace weir::detail
