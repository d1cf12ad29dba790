#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace cli {

/// Longer than any `--max-pause`, and short enough to count in nanoseconds.
inline constexpr std::chrono::seconds longest_retry_after = std::chrono::years{100};

/// The pause that a `Retry-After` header asks for, from zero to `longest_retry_after`, or nothing if it
/// cannot be read. A date is measured against the reply's `Date` header, or against `now` if that cannot be
/// read.
[[nodiscard]] std::optional<std::chrono::seconds> parse_retry_after(std::string_view value,
                                                                    std::string_view date,
                                                                    std::chrono::sys_seconds now);

}  // namespace cli
