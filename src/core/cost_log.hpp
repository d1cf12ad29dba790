#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <weir/detail/units.hpp>

namespace weir::detail {

/// Cost that was not spent after all, by calls that were all made at or after `since`.
struct cost_refund {
  std::int64_t amount = 0;
  instant since = never;
};

/// Amounts at points in time, with running totals so that a sum takes one binary search. Unlike a `call_log`,
/// it can be corrected afterwards.
class cost_log {
 public:
  /// Takes time in the number of later records. A negative amount takes back what was added at that very
  /// time, unless it has been forgotten.
  void add(instant at, std::int64_t amount);

  /// Takes from the earliest amounts that it may belong to, which leaves every window at least its true sum.
  void take_back(const cost_refund& refund) noexcept;

  /// Drops the amounts up to and including `horizon`.
  void forget(instant horizon);

  [[nodiscard]] std::int64_t sum_after(instant start) const noexcept;

  /// The earliest `start` for which `sum_after(start)` is at most `most`, which is not negative.
  [[nodiscard]] instant falls_to(std::int64_t most) const noexcept;

  /// The time of the last record, or `instant::min()`.
  [[nodiscard]] instant last() const noexcept {
    return records_.empty() ? instant::min() : records_.back().at;
  }

  /// Gives each time, oldest first, with its amount.
  template <class Visitor>
  void for_each(Visitor visit) const {
    std::int64_t before = 0;
    for (const record& each : records_) visit(each.at, each.total - std::exchange(before, each.total));
  }

 private:
  struct record {
    instant at;
    std::int64_t total;  // Up to and including this record.
  };

  [[nodiscard]] std::int64_t total() const noexcept { return records_.empty() ? 0 : records_.back().total; }
  [[nodiscard]] std::size_t count_up_to(instant time) const noexcept;
  [[nodiscard]] std::int64_t total_of_first(std::size_t count) const noexcept {
    return count == 0 ? 0 : records_[count - 1].total;
  }

  std::vector<record> records_;
};

}  // namespace weir::detail
