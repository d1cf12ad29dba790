#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <weir/detail/units.hpp>

namespace weir::detail {

/// When calls were made. Calls are numbered from 1.
///
/// Forgetting a record hands its calls to the next one, so a call's time is only ever overstated, and a
/// rate judged from this log is never exceeded.
class call_log {
 public:
  void record(instant at, std::int64_t calls);

  /// Drops what is needed neither for the last `calls` calls nor for the time since `horizon`, but keeps
  /// `spare` records whatever their age.
  void forget(std::int64_t calls, instant horizon, std::size_t spare);

  [[nodiscard]] std::int64_t total() const noexcept { return records_.empty() ? 0 : records_.back().total; }

  /// There has been a call.
  [[nodiscard]] instant last() const noexcept { return records_.back().at; }

  /// For a number from 1 to `total()`.
  [[nodiscard]] instant time_of(std::int64_t number) const noexcept;

  /// Like `time_of`, but takes forgotten calls to have come at the same pace as the rest.
  [[nodiscard]] instant likely_time_of(std::int64_t number) const noexcept;

  /// Gives each time that is kept, oldest first, with the number of calls at it.
  template <class Visitor>
  void for_each(Visitor visit) const {
    std::int64_t before = forgotten_calls_;
    for (auto each = first(); each != records_.end(); ++each) {
      visit(each->at, each->total - std::exchange(before, each->total));
    }
  }

 private:
  struct record_type {
    instant at;
    std::int64_t total;  // Calls up to and including this record's.
  };

  [[nodiscard]] std::vector<record_type>::const_iterator first() const noexcept {
    return records_.begin() + static_cast<std::ptrdiff_t>(dropped_);
  }

  // A vector with a dead prefix: a deque would cost each key over 500 bytes.
  std::vector<record_type> records_;
  std::size_t dropped_ = 0;
  std::int64_t forgotten_calls_ = 0;
};

}  // namespace weir::detail
