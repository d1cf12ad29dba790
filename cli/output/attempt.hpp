#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <weir/quota.hpp>

#include "output/spool.hpp"

namespace cli {

/// A state keeps this much of each stream.
inline constexpr std::size_t most_output_stored = std::size_t{64} << 10;

/// Says that more attempts are of no use, as with a wrong token or a spent quota.
struct halt_request {
  /// A clause for the user, with no secret in it.
  std::string reason;
  /// How long until it is worth trying again, if that is known.
  std::optional<std::chrono::duration<double>> come_back{};
  /// Otherwise it holds only for items with the attempt's key.
  bool whole_run = false;
};

/// One attempt at an item, or at one of its pages. The batch sets the first three fields, and the step the
/// rest.
struct attempt {
  std::int64_t number = 0;  // From 1.
  /// Equal for items that share their pauses and quotas: those of one host, or one value of `--per`. Empty if
  /// all items do.
  std::string key{};
  bool wants_headers = false;

  spool out{};  // Standard output, or the reply's body.
  spool err{};
  std::optional<int> exit{};
  std::optional<int> signal{};
  std::optional<int> http_status{};
  /// The reply's headers, if they are wanted.
  std::vector<std::pair<std::string, std::string>> headers{};
  /// After a success: where the item's next page is, for `action::resume_at`. It is stored, so it must hold
  /// no secret of the request.
  std::optional<std::string> next_page{};

  /// What the other side says is left.
  std::vector<weir::quota> quotas{};
  /// Whether the other side asked for a pause, the length that it stated, and its own words if it had any.
  bool was_throttled = false;
  std::optional<std::chrono::duration<double>> retry_after{};
  std::chrono::duration<double> unstated_pause{1};  // What the queue starts with, without `retry_after`.
  std::string throttle_reason{};
  std::optional<halt_request> halt{};

  /// For an attempt that did not succeed: whether the other side may have acted on it all the same.
  bool may_have_taken_effect = false;
  /// Set by a step that enforces `--timeout` itself.
  bool timed_out = false;
  /// The step printed its output as it came. `out` and `err` then hold only the beginning, for the state.
  bool was_streamed = false;
};

/// Such as "HTTP 429" or "exit 75".
inline std::string status_of(const attempt& made) {
  if (made.http_status) return "HTTP " + std::to_string(*made.http_status);
  return made.exit ? "exit " + std::to_string(*made.exit)
                   : "signal " + std::to_string(made.signal.value_or(0));
}

}  // namespace cli
