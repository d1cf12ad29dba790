#pragma once

#include <cstddef>
#include <cstdint>
#include <stop_token>

#include <weir/detail/asio.hpp>
#include <weir/detail/units.hpp>
#include <weir/quota.hpp>

namespace weir::inline WEIR_ABI {

/// One call of a task, for a task that takes a `weir::attempt&`. It is valid until the task returns, and may
/// be used from any thread until then.
class attempt {
 public:
  attempt(const attempt&) = delete;
  attempt& operator=(const attempt&) = delete;

  /// 1 for the task's first call.
  [[nodiscard]] std::int64_t number() const noexcept { return number_; }

  /// An index that no other running task has, below the highest limit so far. Use it to pick from a pool.
  [[nodiscard]] std::size_t slot() const noexcept { return slot_; }

  /// Is requested when the task is cancelled or times out.
  [[nodiscard]] const std::stop_token& stop_token() const noexcept { return stop_token_; }

  /// Tells the queue what the other side says is left. Call it once for each quota.
  void report(const quota& stated);

  /// Replaces the estimate of this call's cost. Throws `std::invalid_argument` if it is negative.
  void set_cost(detail::integer cost);

 protected:
  attempt() = default;
  ~attempt() = default;

  std::int64_t number_ = 0;
  std::size_t slot_ = 0;
  std::stop_token stop_token_;
};

}  // namespace weir::inline WEIR_ABI
