#include "state/run_summary.hpp"

#include <chrono>
#include <vector>

#include <fmt/core.h>

#include "output/live_line.hpp"
#include "output/quoting.hpp"

namespace cli {
namespace {

std::string spoken_milliseconds(std::int64_t count) {
  return count < 1000 ? fmt::format("{}ms", count) : spoken(std::chrono::milliseconds{count});
}

}  // namespace

void run_summary::add(std::string_view item_name, const outcome& ended) {
  if (ended.is_failure()) failures_.add(ended.error, item_name);
  retries_ += ended.retries;
  throttles_ += ended.throttles;
  if (ended.last.number == 0 || ended.status == ending::interrupted) return;

  const std::int64_t took = ended.took.count();
  std::int64_t unit = 1;
  while (took / unit >= 1000) unit *= 10;
  ++counts_by_time_[took / unit * unit];
  if (timed_++ == 0 || took > longest_) {
    longest_ = took;
    slowest_item_ = item_name;
  }
}

std::string run_summary::text() const {
  std::string text;
  if (timed_ != 0) {
    text = fmt::format("time: median {}, 95th percentile {}, longest {} ({})\n",
                       spoken_milliseconds(percentile(50)), spoken_milliseconds(percentile(95)),
                       spoken_milliseconds(longest_), escaped(slowest_item_));
  }
  text += fmt::format("retries: {}\nthrottles: {}\n", retries_, throttles_);
  const std::vector<std::string> groups = failures_.lines();
  if (!groups.empty()) text += "failures:\n";
  for (const std::string& line : groups) text += line + '\n';
  return text;
}

// By nearest rank.
std::int64_t run_summary::percentile(std::uint64_t percent) const {
  std::uint64_t seen = 0;
  for (const auto& [took, count] : counts_by_time_) {
    seen += count;
    if (seen * 100 >= timed_ * percent) return took;
  }
  return longest_;
}

}  // namespace cli
