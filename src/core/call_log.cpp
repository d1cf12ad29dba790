#include "core/call_log.hpp"

#include <algorithm>

namespace weir::detail {

void call_log::record(instant at, std::int64_t calls) {
  if (!records_.empty() && records_.back().at >= at) {
    records_.back().total += calls;
  } else {
    records_.push_back({at, total() + calls});
  }
}

void call_log::forget(std::int64_t calls, instant horizon, std::size_t spare) {
  while (records_.size() - dropped_ > spare) {
    // The next record's time must be too old to matter as well, since it will stand for the dropped calls.
    const bool beyond_count = total() - first()->total >= calls;
    if (!beyond_count && first()[1].at > horizon) break;
    forgotten_calls_ = first()->total;
    ++dropped_;
  }
  if (dropped_ > records_.size() / 2) {
    records_.erase(records_.begin(), first());
    dropped_ = 0;
  }
}

instant call_log::time_of(std::int64_t number) const noexcept {
  return std::ranges::lower_bound(first(), records_.end(), number, {}, &record_type::total)->at;
}

instant call_log::likely_time_of(std::int64_t number) const noexcept {
  if (number > forgotten_calls_) return time_of(number);
  const duration gap =
      duration{records_.back().at - first()->at} / static_cast<double>(total() - forgotten_calls_);
  return first()->at - to_ticks(gap * static_cast<double>(forgotten_calls_ + 1 - number));
}

}  // namespace weir::detail
