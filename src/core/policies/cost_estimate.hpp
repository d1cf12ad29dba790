#pragma once

// What one call takes from a quota of cost, where tasks do not say. It is read from how `remaining` falls
// from reply to reply, and errs on the high side: the largest recent fall for one call. Replies that come
// out of order make single falls look larger than they were, so twice the recent mean is an upper bound.

#include <cstdint>

#include <weir/detail/units.hpp>

namespace weir::detail {

class cost_estimate {
 public:
  struct reading {
    std::int64_t call_number = 0;
    instant start{};
    double remaining = 0;
  };

  /// `refill` is what the quota gains in a second.
  void learn(const reading& latest, double refill) noexcept;

  /// A call was refused with this much left.
  void raise_above(double remaining) noexcept;

  /// Zero until a fall has been seen.
  [[nodiscard]] double per_call() const noexcept;

 private:
  reading previous_;
  reading span_start_;
  double largest_ = 0;
  double mean_ = 0;
};

}  // namespace weir::detail
