#include "validate.hpp"

#include <limits>
#include <stdexcept>
#include <string>

namespace weir::detail {
namespace {

void require(bool holds, std::string_view name, std::string_view demand) {
  if (!holds) throw std::invalid_argument("weir: " + std::string(name) + " must " + std::string(demand));
}

// Counts are compared, not durations: chrono's >= is the negation of <, which lets not-a-number through.
bool is_positive(duration length) noexcept { return length.count() > 0; }

void require_not_negative(duration length, std::string_view name) {
  require(length.count() >= 0, name, "not be negative");
}

void validate(const retry& policy) {
  require(policy.retries >= 0, "retry.retries", "not be negative");
  require_not_negative(policy.delay, "retry.delay");
  require(policy.factor >= 1, "retry.factor", "be at least 1");
  require_not_negative(policy.max_delay, "retry.max_delay");
  require(policy.jitter >= 0 && policy.jitter <= 1, "retry.jitter", "be between 0 and 1");
}

void validate(const throttle& policy) {
  require(policy.max_attempts >= 1, "throttle.max_attempts", "be at least 1");
  require_not_negative(policy.default_pause, "throttle.default_pause");
  require_not_negative(policy.max_pause, "throttle.max_pause");
}

}  // namespace

void validate(const queue_options& options) {
  validate_limit(options.limit);
  require(options.max_pending >= 0, "max_pending", "not be negative");
  validate_rates(options.rates, "rates");
  require(options.per_key_limit >= 1, "per_key_limit", "be at least 1");
  validate_rates(options.per_key_rates, "per_key_rates");
  require(!options.timeout || is_positive(*options.timeout), "timeout", "be longer than zero");
  validate(options.retry);
  validate(options.throttle);
  validate_rates(options.cost_rates, "cost_rates");
  validate_rates(options.per_key_cost_rates, "per_key_cost_rates");
  require_not_negative(options.outage_wait, "outage_wait");
  require(options.per_key_max_pending >= 0, "per_key_max_pending", "not be negative");
  require(!options.max_wait || is_positive(*options.max_wait), "max_wait", "be longer than zero");
}

void validate(const key_limits& limits) {
  if (limits.limit) validate_limit(*limits.limit);
  validate_rates(limits.rates, "rates");
  validate_rates(limits.cost_rates, "cost_rates");
}

void validate_cost(std::int64_t cost) {
  require(cost >= 0 && cost <= max_cost, "cost", "be from 0 to 10^12");
}

void validate(const stream_options& options) {
  require(!options.window || *options.window >= 1, "window", "be at least 1");
}

void validate_limit(std::int64_t limit) { require(limit >= 1, "limit", "be at least 1"); }

void validate_rates(const std::vector<rate>& rates, std::string_view name) {
  for (const rate& each : rates) {
    require(each.calls >= 1, name, "each allow at least 1 call");
    require(is_positive(each.window), name, "each have a window longer than zero");
  }
}

const char* fault_in(const task_options& options) noexcept {
  if (options.weight < 1) return "weight must be at least 1";
  if (options.weight > std::numeric_limits<std::int32_t>::max()) return "weight must be at most 2147483647";
  if (options.timeout && !is_positive(*options.timeout)) return "timeout must be longer than zero";
  if (options.cost < 0 || options.cost > max_cost) return "cost must be from 0 to 10^12";
  return nullptr;
}

}  // namespace weir::detail
