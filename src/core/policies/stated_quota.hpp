#pragma once

// One quota that the other side states, and how much of it is surely left.
//
// 1. What the replies say. A statement is out of date once a call that was sent after it has been answered.
//    Any of the rest may be the newest, so the lowest of them counts. A bucket has gained since, at the rate
//    that its statements imply. The calls that have not stated this quota are taken off.
// 2. What our own calls say. The window's length shows if our calls opened it, or if every reset is that
//    same length. Each call's share is then back a window later, whether the window slides or not.
// 3. If neither covers a call, one trial call goes at the reset, and its reply tells the rest. A reset is
//    not taken to bring back everything, since a sliding window may state when its oldest call expires.
//
// Others may spend the same quota. Then our own calls only time the trials. Each refusal widens a margin that
// is left to the others, and successes slowly narrow it. Trials at the reset wait longer each time that they
// find no room, or they would use up the margin.

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>

#include <weir/quota.hpp>

#include "core/attempt_report.hpp"
#include "core/cost_log.hpp"
#include "core/policies/cost_estimate.hpp"

namespace weir::detail {

class limiter;

class stated_quota {
 public:
  stated_quota(const quota& first, const limiter& owner);

  [[nodiscard]] bool is(const quota& stated) const noexcept {
    return stated.of_cost == counts_cost_ && stated.name == name_;
  }

  void hear_statement(const attempt_report& report, const limiter& owner);
  /// Returns whether the attempt was refused for lack of this quota.
  bool hear_end(const attempt_report& report, const limiter& owner);

  /// As in `policy`.
  [[nodiscard]] instant opens_at(const limiter& owner, std::int64_t cost) const noexcept;
  /// Whether a call would have to wait longer than `max_pause`, even with none under way.
  [[nodiscard]] bool is_out_of_reach(std::int64_t cost, instant now) const noexcept;
  [[nodiscard]] instant spent_until() const noexcept;
  [[nodiscard]] instant matters_until() const noexcept;
  /// Whether the other side has stopped stating it.
  [[nodiscard]] bool is_gone() const noexcept { return is_gone_; }

 private:
  struct statement {
    std::int64_t calls_made;  // When it came. Only later calls can put it out of date.
    instant heard;
    double remaining;
    instant reset;
  };

  /// A call that ended without stating this quota, and that no later statement is sure to include.
  struct silent_call {
    std::int64_t calls_made;  // When it ended.
    double units;
  };

  /// A running call that has stated this quota.
  struct answered_call {
    std::int64_t cost;
    bool was_trial;
    double remaining = 0;
    instant expiry = never;
  };

  /// What so many calls, with that sum of costs, take from the quota.
  [[nodiscard]] double units(std::int64_t calls, std::int64_t cost) const noexcept;
  [[nodiscard]] bool estimates_cost() const noexcept { return counts_cost_ && !has_stated_costs_; }
  [[nodiscard]] std::int64_t logged_units(std::int64_t cost) const noexcept {
    return counts_cost_ && has_stated_costs_ ? cost : 1;
  }
  [[nodiscard]] bool knows_window() const noexcept {
    return !refills_ && has_reset_ && (has_opened_window_ || has_steady_reset_);
  }
  [[nodiscard]] bool has_company() const noexcept {
    return statements_.back().heard < others_matter_until_ || (margin_ >= 1 && !estimates_cost());
  }
  [[nodiscard]] std::int64_t unanswered_calls(const limiter& owner) const noexcept;
  [[nodiscard]] double unanswered_units(const limiter& owner) const noexcept;

  [[nodiscard]] instant covered_by_replies(double needed) const noexcept;
  [[nodiscard]] instant covered_by_own_calls(double needed) const noexcept;
  [[nodiscard]] instant own_calls_return(double needed) const noexcept;
  [[nodiscard]] bool is_trial(const attempt_report& report) const noexcept;
  [[nodiscard]] instant trial_at(double needed) const noexcept;

  [[nodiscard]] instant reset_of(const attempt_report& report, double remaining) noexcept;
  void learn_refill(const attempt_report& report, double remaining) noexcept;
  void learn_window(const attempt_report& report, double remaining) noexcept;
  instant log_expiry(const attempt_report& report, ticks reset);
  void look_for_others(const attempt_report& report, const limiter& owner, double remaining) noexcept;
  void keep(const statement& heard, std::int64_t call_number);
  void delay_trials(const attempt_report& report, double remaining) noexcept;
  void widen_margin(const attempt_report& report, const limiter& owner, bool was_trial) noexcept;

  std::string name_;
  bool counts_cost_;
  bool has_stated_costs_ = false;
  bool refills_ = false;
  bool has_reset_ = false;
  bool is_gone_ = false;
  ticks max_pause_;
  double limit_ = 0;  // As stated, or else the most that has been seen.
  cost_estimate estimate_;

  // What the replies say.
  std::deque<statement> statements_;  // Not out of date, oldest first. Each is lower than all after it.
  std::deque<silent_call> silent_;
  double silent_units_ = 0;
  std::unordered_map<const entry*, answered_call> answered_;
  std::int64_t answered_cost_ = 0;
  double refill_ = 0;   // In a second.
  ticks blind_wait_{};  // Stands for a reset that is not stated.

  // What our own calls say.
  ticks window_{};
  bool has_opened_window_ = false;
  bool has_steady_reset_ = true;
  cost_log expiries_;

  // What others spend.
  instant others_matter_until_ = instant::min();
  double margin_ = 0;
  ticks trial_delay_{};
  std::int64_t calls_before_margin_;  // Earlier calls did not know of the margin, or of the quota.
};

}  // namespace weir::detail
