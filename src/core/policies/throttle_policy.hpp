#pragma once

// Pauses after a refusal, and decides what becomes of the refused task.
//
// - The pause is the stated wait, or the default one. While the calls after a pause are refused too, and none
//   is served, a floor under the pause doubles each time. So a wait of zero does not spin.
// - The task goes first after the pause. On every second refusal it lets another task be called first.
// - A task that is refused again while the others are served gets a strike. It then backs off alone, with no
//   pause, and soon fails. A fresh task's refusal shows that the limit is real, and clears the strikes.
// - A wait longer than `max_pause` fails the task, and all others until that wait is over.

#include <cstdint>

#include "core/entry_extras.hpp"
#include "core/policies/policy.hpp"

namespace weir::detail {

class throttle_policy final : public policy {
 public:
  explicit throttle_policy(const limiter& owner) noexcept;

  void hear(const attempt_report& report, const limiter& owner, verdict& decided) override;
  [[nodiscard]] cause_ptr rejection(std::int64_t cost, instant now) const noexcept override;
  [[nodiscard]] instant matters_until(const limiter& /*owner*/) const noexcept override {
    return rejects_until_;
  }
  [[nodiscard]] bool is_obsolete(instant now) const noexcept override;

 private:
  void hear_served(const attempt_report& report) noexcept;
  void hear_refusal(const attempt_report& report, const limiter& owner, verdict& decided);
  void count_strike(refusal_record& record) const noexcept;
  void back_off_alone(refusal_record& record, ticks asked, instant now, verdict& decided);
  [[nodiscard]] ticks least_pause(const attempt_report& report, const limiter& owner) noexcept;

  // These two only grow, even from one policy to the next, since tasks keep copies of them.
  std::int64_t served_;
  std::int64_t refusals_;  // Each task's first two only.

  std::int64_t last_served_call_ = 0;
  std::int64_t served_at_refusal_ = 0;
  std::int64_t calls_before_pause_ = 0;
  int pauses_in_a_row_ = 0;
  instant needed_until_ = instant::min();  // By a task that backs off alone.
  instant rejects_until_ = instant::min();
  cause_ptr rejection_;
};

}  // namespace weir::detail
