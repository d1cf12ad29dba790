#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "output/spool.hpp"

namespace cli {

/// A state keeps this much of each stream.
inline constexpr std::size_t most_output_stored = std::size_t{64} << 10;

/// What one attempt at an item left behind.
struct attempt {
  std::int64_t number = 0;  // From 1.
  spool out{};              // Standard output, or the reply's body.
  spool err{};
  std::optional<int> exit{};
  std::optional<int> signal{};
  std::optional<int> http_status{};
  /// Whether the other side asked for a pause, and the length that it stated.
  bool was_throttled = false;
  std::optional<std::chrono::seconds> retry_after{};
  /// For an attempt that did not succeed: whether the other side may have acted on it all the same.
  bool may_have_taken_effect = false;
  /// Set by a step that enforces `--timeout` itself.
  bool timed_out = false;
  /// The step printed its output as it came. `out` and `err` then hold only the beginning, for the state.
  bool was_streamed = false;
};

}  // namespace cli
