#include "core/cost_log.hpp"

#include <algorithm>
#include <span>

namespace weir::detail {

void cost_log::add(instant at, std::int64_t amount) {
  std::size_t count = count_up_to(at);
  if (count == 0 || records_[count - 1].at != at) {
    if (amount <= 0) return;
    records_.insert(records_.begin() + static_cast<std::ptrdiff_t>(count), {at, total_of_first(count)});
    ++count;
  }
  for (record& later : std::span{records_}.subspan(count - 1)) later.total += amount;
}

void cost_log::take_back(const cost_refund& refund) noexcept {
  const std::size_t count = count_up_to(refund.since - ticks{1});
  const std::int64_t untouched = total_of_first(count);
  for (record& later : std::span{records_}.subspan(count)) {
    later.total = std::max(later.total - refund.amount, untouched);
  }
}

// Only once half of the records are old, so that erasing costs constant time for each.
void cost_log::forget(instant horizon) {
  if (records_.empty() || records_[records_.size() / 2].at > horizon) return;
  const std::size_t count = count_up_to(horizon);
  const std::int64_t forgotten = total_of_first(count);
  records_.erase(records_.begin(), records_.begin() + static_cast<std::ptrdiff_t>(count));
  for (record& kept : records_) kept.total -= forgotten;
}

std::int64_t cost_log::sum_after(instant start) const noexcept {
  return total() - total_of_first(count_up_to(start));
}

instant cost_log::falls_to(std::int64_t most) const noexcept {
  if (total() <= most) return instant::min();
  return std::ranges::lower_bound(records_, total() - most, {}, &record::total)->at;
}

std::size_t cost_log::count_up_to(instant time) const noexcept {
  return static_cast<std::size_t>(std::ranges::upper_bound(records_, time, {}, &record::at) -
                                  records_.begin());
}

}  // namespace weir::detail
