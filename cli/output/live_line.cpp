#include "output/live_line.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/core.h>

namespace cli {
namespace {

constexpr std::string_view gap = "  ";
constexpr std::size_t narrowest_bar = 12;
constexpr std::size_t widest_bar = 32;

struct line_part {
  std::string text;
  int importance;
  std::string_view colour{};
};

std::string pace(double per_second) {
  if (per_second < 1) return fmt::format("{:.1f}/m", per_second * 60);
  return fmt::format("{:.{}f}/s", per_second, per_second < 100 ? 1 : 0);
}

std::string amount(std::uint64_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 1000 ? fmt::format("{:.1f} MB", megabytes) : fmt::format("{:.2f} GB", megabytes / 1000);
}

std::vector<line_part> parts_of(const progress& now) {
  std::vector<line_part> parts;
  parts.push_back(
      {now.total ? fmt::format("{}/{} done", now.done, *now.total) : fmt::format("{} done", now.done), 6});
  parts.push_back(
      {fmt::format("{} failed", now.failed), now.failed == 0 ? 0 : 5, now.failed == 0 ? "" : "31"});
  parts.push_back({fmt::format("{} running", now.running), 1});
  if (now.per_second > 0) parts.push_back({pace(now.per_second), 2});
  if (now.total && now.per_second > 0 && *now.total > now.done + now.failed) {
    const double left = std::ceil(static_cast<double>(*now.total - now.done - now.failed) / now.per_second);
    parts.push_back(
        {(left < 60 ? fmt::format("{}s", left) : spoken(std::chrono::duration<double>{left})) + " left", 4});
  }
  if (now.bytes != 0) parts.push_back({amount(now.bytes), 4});
  if (now.quota_left) parts.push_back({fmt::format("quota {}", *now.quota_left), 3});
  if (!now.held_by.empty()) parts.push_back({now.held_by, 3, "33"});
  return parts;
}

std::size_t width_of(const std::vector<line_part>& parts) {
  std::size_t width = 0;
  for (const line_part& each : parts) width += (width == 0 ? 0 : gap.size()) + each.text.size();
  return width;
}

// Without a total, a mark moves along as items end.
std::string bar(const progress& now, std::size_t width) {
  const std::size_t inner = width - 2;
  const std::uint64_t ended = now.done + now.failed;
  if (!now.total) return fmt::format("[{:<{}}]", std::string(ended % (inner - 2), ' ') + "<=>", inner);
  const std::uint64_t filled = ended >= *now.total ? inner : ended * inner / *now.total;
  return fmt::format("[{:<{}}]", std::string(filled, '=') + (filled < inner ? ">" : ""), inner);
}

}  // namespace

std::string live_line(const progress& now, std::size_t columns, bool has_colour) {
  // The bar's width depends on the terminal alone, so that the line stands still.
  const std::size_t bar_width = columns < 50 ? 0 : std::clamp(columns / 6, narrowest_bar, widest_bar);
  const std::size_t room = bar_width == 0 ? columns : columns - bar_width - gap.size();
  std::vector<line_part> parts = parts_of(now);
  while (parts.size() > 1 && width_of(parts) > room) {
    parts.erase(std::ranges::min_element(parts, {}, &line_part::importance));
  }

  std::string line = bar_width == 0 ? "" : bar(now, bar_width);
  for (const line_part& each : parts) {
    if (!line.empty()) line += gap;
    const std::string text = each.text.substr(0, room);
    line += has_colour && !each.colour.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", each.colour, text) : text;
  }
  return line;
}

std::string spoken(std::chrono::duration<double> length) {
  if (length.count() < 60) return fmt::format("{:.1f}s", length.count());
  const auto whole = std::llround(length.count());
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace cli
