#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "options.hpp"
#include "output/attempt.hpp"

namespace cli {

enum class ending : std::uint8_t { ok, failed, timeout, throttled, interrupted };

inline constexpr std::array<std::string_view, 5> ending_names{"ok", "failed", "timeout", "throttled",
                                                              "interrupted"};

inline std::string_view name_of(ending status) { return ending_names.at(static_cast<std::size_t>(status)); }

/// How an item ended.
struct outcome {
  [[nodiscard]] bool is_failure() const noexcept {
    return status != ending::ok && status != ending::interrupted;
  }

  ending status = ending::interrupted;
  std::string error{};
  attempt last{};  // Numbered 0 if there was none.
  /// Of the last attempt.
  std::chrono::sys_time<std::chrono::milliseconds> started{};
  std::chrono::milliseconds took{};
  /// Whether `last` holds only the beginning of the output.
  bool is_truncated = false;
  /// Whether `last.out` is to be printed as it is, since it holds what is printed for several pages.
  bool is_rendered = false;
  /// A failure only because its key was halted, which has been said once for all.
  bool was_left = false;
  std::int64_t page = 0;  // How many came before `last`.
  /// Of all its pages: attempts that followed a failure, and attempts that were throttled.
  std::int64_t retries = 0;
  std::int64_t throttles = 0;
};

inline outcome without_output(const outcome& ended) {
  return {.status = ended.status,
          .error = ended.error,
          .last = {.number = ended.last.number, .exit = ended.last.exit, .signal = ended.last.signal},
          .started = ended.started,
          .took = ended.took};
}

}  // namespace cli
