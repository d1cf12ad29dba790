#include "core/policies/cost_estimate.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace weir::detail {
namespace {

constexpr std::int64_t calls_in_span = 8;
// What each fall, and each span, keeps of the figure before it.
constexpr double largest_fall_kept = 0.99;
constexpr double mean_fall_kept = 0.97;

double fall_per_call(const cost_estimate::reading& from, const cost_estimate::reading& to,
                     double refill) noexcept {
  const double gained = refill * std::chrono::duration<double>{to.start - from.start}.count();
  return (from.remaining + gained - to.remaining) / static_cast<double>(to.call_number - from.call_number);
}

}  // namespace

void cost_estimate::learn(const reading& latest, double refill) noexcept {
  if (previous_.call_number == 0) previous_ = span_start_ = latest;
  if (latest.call_number == previous_.call_number) return;
  if (const double fall = fall_per_call(previous_, latest, refill); fall > 0) {
    largest_ = std::max(fall, largest_ * largest_fall_kept);
  }
  if (latest.call_number > previous_.call_number) previous_ = latest;

  if (latest.call_number - span_start_.call_number < calls_in_span) return;
  if (const double fall = fall_per_call(span_start_, latest, refill); fall > 0) {
    mean_ = std::max(fall, mean_ * mean_fall_kept);
  }
  span_start_ = latest;
}

void cost_estimate::raise_above(double remaining) noexcept {
  largest_ = std::max(largest_, remaining + 1);
  if (mean_ > 0) mean_ = std::max(mean_, (remaining + 1) / 2);
}

double cost_estimate::per_call() const noexcept {
  return std::ceil(mean_ > 0 ? std::min(largest_, 2 * mean_) : largest_);
}

}  // namespace weir::detail
