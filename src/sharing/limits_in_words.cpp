#include "sharing/limits_in_words.hpp"

#include <cstdint>
#include <ratio>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

namespace weir::detail {
namespace {

std::string rates_in_words(std::string_view name, const std::vector<rate>& rates) {
  std::set<std::pair<ticks, std::int64_t>> sorted;
  for (const rate& each : rates) sorted.emplace(to_ticks(each.window), each.calls);
  std::string words;
  for (const auto& [window, calls] : sorted) {
    words += words.empty() ? ", " + std::string{name} + ' ' : " and ";
    words += std::to_string(calls) + " per " + in_seconds(window);
  }
  return words;
}

}  // namespace

std::string in_seconds(ticks length) {
  std::string fraction =
      std::to_string(std::nano::den + (length.count() % std::nano::den)).replace(0, 1, ".");
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return std::to_string(length.count() / std::nano::den) + (fraction == "." ? "" : fraction) + " s";
}

std::string limits_in_words(const queue_options& limits) {
  std::string words = "limit " + std::to_string(limits.limit) + rates_in_words("rates", limits.rates);
  if (limits.per_key_limit != integer::max) {
    words += ", per-key limit " + std::to_string(limits.per_key_limit);
  }
  return words + rates_in_words("per-key rates", limits.per_key_rates) +
         rates_in_words("cost rates", limits.cost_rates) +
         rates_in_words("per-key cost rates", limits.per_key_cost_rates);
}

}  // namespace weir::detail
