#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

struct progress {
  std::uint64_t done = 0;
  std::uint64_t failed = 0;
  std::uint64_t running = 0;
  std::optional<std::uint64_t> total{};
  double per_second = 0;
  std::string held_by{};
  std::optional<std::int64_t> quota_left{};
  std::uint64_t bytes = 0;  // Of large transfers.
};

/// At most `columns` wide: the least useful parts give way first.
std::string live_line(const progress& now, std::size_t columns, bool has_colour);

/// Such as 0.4s, 52.1s, 3m05s or 2h10m.
std::string spoken(std::chrono::duration<double> length);

}  // namespace cli
