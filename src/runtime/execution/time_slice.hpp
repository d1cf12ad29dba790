#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

#include <weir/detail/units.hpp>

namespace weir::detail {

/// Tells a thread that runs one instant task after another when to let other handlers in.
///
/// The exact clock costs a good part of such a task. So while tasks are quick it is read after ever fewer of
/// them, down to one in 32. The coarse clock is nearly free, and shows when one of those was slow after all.
class time_slice {
 public:
  [[nodiscard]] bool needs_clock(instant coarse_now) noexcept {
    return std::exchange(last_coarse_, coarse_now) != coarse_now || --countdown_ <= 0;
  }

  void note_time(instant now) noexcept {
    if (began_ == never) began_ = now;
    stride_ = now - last_time_ < length / 8 ? std::min(stride_ * 2, longest_stride) : 1;
    countdown_ = stride_;
    last_time_ = now;
    is_spent_ = now - began_ > length;
  }

  /// Right to within one tick of the coarse clock.
  [[nodiscard]] instant last_time() const noexcept { return last_time_; }

  /// Replaces the clock under virtual time, where a run must repeat exactly.
  void count_step() noexcept { is_spent_ = is_spent_ || ++steps_ > simulated_length; }

  [[nodiscard]] bool is_spent() const noexcept { return is_spent_; }

  /// Whether `runner` has had the thread since its last task. One that the executor has just resumed has
  /// waited its turn, and may take a task even from a spent slice.
  [[nodiscard]] bool is_continuing(const void* runner) const noexcept { return last_runner_ == runner; }
  void note_runner(const void* runner) noexcept { last_runner_ = runner; }
  void note_new_handler() noexcept { last_runner_ = nullptr; }

  /// For when the next step may be a long way off.
  void demand_clock() noexcept { countdown_ = 0; }

 private:
  static constexpr ticks length = std::chrono::microseconds{200};
  static constexpr int longest_stride = 32;
  static constexpr int simulated_length = 256;

  instant began_ = never;
  instant last_time_{};
  instant last_coarse_{};
  const void* last_runner_ = nullptr;
  int countdown_ = 0;
  int stride_ = 1;
  int steps_ = 0;
  bool is_spent_ = false;
};

}  // namespace weir::detail
