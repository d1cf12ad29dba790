#pragma once

#include <algorithm>
#include <chrono>

#include <weir/detail/units.hpp>

namespace weir::detail {

/// Tells a thread that runs one instant task after another when to let other handlers in. The clock is
/// read after every step while steps are slow, and after ever fewer, down to one in 32, while they are quick.
class time_slice {
 public:
  [[nodiscard]] bool is_look_due() noexcept { return --countdown_ <= 0; }

  void look(instant now) noexcept {
    if (began_ == never) began_ = now;
    stride_ = now - last_look_ < length / 8 ? std::min(stride_ * 2, longest_stride) : 1;
    countdown_ = stride_;
    last_look_ = now;
    is_spent_ = now - began_ > length;
  }

  /// Stands in for `look` under virtual time, where a run must repeat exactly.
  void count_step() noexcept { is_spent_ = is_spent_ || ++steps_ > simulated_length; }

  [[nodiscard]] bool is_spent() const noexcept { return is_spent_; }

  // A worker that the executor has just resumed has waited its turn, and may take one task regardless.
  [[nodiscard]] bool is_continuing(const void* worker) const noexcept { return last_taker_ == worker; }
  void note_taker(const void* worker) noexcept { last_taker_ = worker; }
  void note_fresh_turn() noexcept { last_taker_ = nullptr; }

  /// The next step may be a long way off, so it must look.
  void expect_a_gap() noexcept { countdown_ = 0; }

 private:
  static constexpr ticks length = std::chrono::microseconds{200};
  static constexpr int longest_stride = 32;
  static constexpr int simulated_length = 256;

  instant began_ = never;
  instant last_look_{};
  const void* last_taker_ = nullptr;
  int countdown_ = 0;
  int stride_ = 1;
  int steps_ = 0;
  bool is_spent_ = false;
};

inline constinit thread_local time_slice this_threads_slice;

}  // namespace weir::detail
