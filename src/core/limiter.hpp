#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <weir/detail/entry.hpp>
#include <weir/options.hpp>

#include "core/call_log.hpp"
#include "core/policies/pacer.hpp"

namespace weir::detail {

/// The most by which a window is widened on a real clock, which a task reads a little after we do.
inline constexpr ticks real_clock_slack = std::chrono::milliseconds{1};

/// A rate's window, and 1% more, up to `slack`.
inline ticks widened_window(const rate& allowed, ticks slack) noexcept {
  const ticks window = to_ticks(allowed.window);
  return window + std::min(window / 100, slack);
}

/// What a limiter enforces. All keys share one set.
struct limiter_rules {
  std::int64_t limit;
  std::vector<rate> rates;
  /// Records of calls to keep beyond what `rates` need, for later rates and for the pacer.
  std::size_t spare_records;
  /// The most by which a window is widened; see `scheduler::set_clock_slack`.
  ticks slack{};
};

/// One limit with its rates and its throttle. The queue has a limiter, and so has each key in use.
///
/// A grant reserves an allowance of the rates, and the call spends it. So the rates hold for the calls
/// themselves, however long after their grants they come.
class limiter {
 public:
  explicit limiter(const limiter_rules& rules) noexcept : rules_(&rules) {}

  /// An entry heavier than the limit fits when it would be alone.
  [[nodiscard]] bool fits_beside(std::int64_t weight_held, const entry& candidate) const noexcept {
    return weight_held == 0 || candidate.weight <= rules_->limit - weight_held;
  }
  [[nodiscard]] bool fits(const entry& candidate) const noexcept { return fits_beside(weight_, candidate); }

  // The earliest time for one more grant, or `never` if a call must begin or end first.
  [[nodiscard]] instant opens_at() const noexcept { return std::max(rates_open_at(), throttle_opens_at()); }
  [[nodiscard]] instant rates_open_at() const noexcept;
  [[nodiscard]] instant throttle_opens_at() const noexcept;

  [[nodiscard]] bool admits(const entry& candidate, instant now) const noexcept {
    return fits(candidate) && opens_at() <= now;
  }

  void enter(const entry& granted) noexcept {
    weight_ += granted.weight;
    ++holders_;
    ++reserved_;
  }

  void leave(const entry& holder) noexcept {
    weight_ -= holder.weight;
    --holders_;
    if (holder.has_reservation) --reserved_;
  }

  bool prepare_for_call(instant now) { return pacer_ && pacer_->prepare_for_call(now); }

  /// Spends a reservation.
  void record_call(instant now);

  /// Spends a reservation without the time, which the next `catch_up` supplies.
  void count_call() noexcept {
    --reserved_;
    ++calls_made_;
  }
  void catch_up(instant now);

  /// A holder that waits for a child makes no request, so the pacer does not count it.
  void count_nested_waits(int change) noexcept { nested_waits_ += change; }

  void note_success(const pacer::call& accepted, instant now);
  void note_refusal(const pacer::refusal& refused, bool adaptive);

  [[nodiscard]] std::int64_t weight() const noexcept { return weight_; }
  [[nodiscard]] std::int64_t holders() const noexcept { return holders_; }
  [[nodiscard]] std::int64_t reserved() const noexcept { return reserved_; }
  [[nodiscard]] std::int64_t calls_under_way() const noexcept { return holders_ - reserved_ - nested_waits_; }
  [[nodiscard]] std::int64_t calls_made() const noexcept { return calls_made_; }
  [[nodiscard]] ticks longest_window() const noexcept {
    ticks longest{};
    for (const rate& each : rules_->rates) longest = std::max(longest, to_ticks(each.window));
    return longest;
  }
  [[nodiscard]] instant paused_until() const noexcept { return paused_until_; }
  [[nodiscard]] bool has_unclocked_calls() const noexcept { return calls_made_ != calls_.total(); }
  [[nodiscard]] bool is_paced() const noexcept { return pacer_ != nullptr; }
  [[nodiscard]] bool depends_on_time(instant now) const noexcept {
    return !rules_->rates.empty() || is_paced() || paused_until_ > now;
  }

  /// From when a fresh limiter would do as well as this one, if no more calls are made.
  [[nodiscard]] instant forgettable_at() const noexcept;

 private:
  [[nodiscard]] ticks widened(const rate& allowed) const noexcept;

  const limiter_rules* rules_;
  std::int64_t weight_ = 0;
  std::int64_t holders_ = 0;
  std::int64_t reserved_ = 0;
  std::int64_t calls_made_ = 0;
  std::int64_t nested_waits_ = 0;
  instant paused_until_ = instant::min();
  call_log calls_;
  std::unique_ptr<pacer> pacer_;  // Made by the first refusal.
};

}  // namespace weir::detail
