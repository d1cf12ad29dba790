#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "output/failure_groups.hpp"
#include "output/outcome.hpp"

namespace cli {

/// `weir status --summary`. Its memory does not grow with the items.
class run_summary {
 public:
  void add(std::string_view item_name, const outcome& ended);

  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] std::int64_t percentile(std::uint64_t percent) const;

  failure_groups failures_;
  std::map<std::int64_t, std::uint64_t> counts_by_time_;  // In milliseconds, to three digits.
  std::uint64_t timed_ = 0;
  std::int64_t longest_ = 0;
  std::string slowest_item_;
  std::int64_t retries_ = 0;
  std::int64_t throttles_ = 0;
};

}  // namespace cli
