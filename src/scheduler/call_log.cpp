#include "scheduler/call_log.hpp"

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
    // The heir's time must be too old to matter as well, since it will stand for the dropped calls.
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

call_log::stretch call_log::since(instant start) const noexcept {
  const auto oldest = std::ranges::upper_bound(first(), records_.end(), start, {}, &record_type::at);
  if (oldest == records_.end()) return {0, start};
  return {total() - (oldest == first() ? forgotten_calls_ : oldest[-1].total), oldest->at};
}

}  // namespace weir::detail
