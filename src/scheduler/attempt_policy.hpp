#pragma once

#include <cstdint>
#include <optional>

#include <weir/detail/entry.hpp>
#include <weir/failure.hpp>
#include <weir/options.hpp>

namespace weir::detail {

/// What follows from one attempt.
struct verdict {
  enum class action : std::uint8_t { settle, retry, send_back };

  static constexpr ticks no_pause{-1};

  action next = action::settle;
  bool was_throttled = false;
  bool pause_was_stated = false;
  ticks pause = no_pause;
};

/// Judges an attempt that failed with `failed`, and replaces that with what the task is to read.
/// `stopped` is the code of the stop that it was asked for, if any. Calls the user's `retry::when`.
verdict judge_failure(const queue_options& options, const entry& task, std::optional<errc> stopped,
                      cause_ptr& failed) noexcept;

/// The wait after `earlier_retries` retries. `chance` is uniform between 0 and 1.
ticks backoff_delay(const retry& policy, std::uint32_t earlier_retries, double chance) noexcept;

}  // namespace weir::detail
