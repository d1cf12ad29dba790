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
  ending status = ending::interrupted;
  std::string error{};
  attempt last{};  // Numbered 0 if there was none.
  /// Of the last attempt.
  std::chrono::sys_time<std::chrono::milliseconds> started{};
  std::chrono::milliseconds took{};
  /// Whether `last` holds only the beginning of the output.
  bool is_truncated = false;
};

}  // namespace cli
