#pragma once

// One limit with its rates, its pause and its policies. The queue has a limiter, and so has each key in use.
//
// A grant takes its weight from the limit, and reserves its share of the rates. The call spends that share,
// and goes into a log. So the rates hold for the calls themselves, however long after their grants they come.
// One more grant is due once enough of the log has left each window.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include <weir/detail/entry.hpp>
#include <weir/options.hpp>

#include "core/assert.hpp"
#include "core/call_log.hpp"
#include "core/cost_log.hpp"
#include "core/entry_extras.hpp"
#include "core/policies/policy_set.hpp"

namespace weir::detail {

/// The most by which a window is widened on a real clock, which a task reads a little after we do.
inline constexpr ticks real_clock_slack = std::chrono::milliseconds{1};

/// A rate's window, and 1% more, up to `slack`.
inline ticks widened_window(const rate& allowed, ticks slack) noexcept {
  const ticks window = to_ticks(allowed.window);
  return window + std::min(window / 100, slack);
}

/// What a limiter enforces. Keys without bounds of their own share one set.
struct limiter_rules {
  std::int64_t limit;
  std::vector<rate> rates;
  /// Records of calls to keep beyond what `rates` need, for later rates and for the pacer.
  std::size_t spare_records;
  std::vector<rate> cost_rates{};
  throttle throttling{};
  ticks outage_wait{};
  /// The most by which a window is widened; see `scheduler::set_clock_slack`.
  ticks slack{};

  /// Widened, over both kinds of rate. Zero if there is none.
  [[nodiscard]] ticks longest_window() const noexcept;
  /// The most that one call can cost.
  [[nodiscard]] std::int64_t most_cost() const noexcept;
};

class limiter {
 public:
  /// What some tasks take: their weight, and the number and cost of their calls that are still to come.
  struct load {
    std::int64_t weight = 0;
    std::int64_t calls = 0;
    std::int64_t cost = 0;

    load& operator+=(const load& more) noexcept {
      return *this = {weight + more.weight, calls + more.calls, cost + more.cost};
    }
  };

  explicit limiter(const limiter_rules& rules) noexcept : rules_(&rules) {}

  [[nodiscard]] const limiter_rules& rules() const noexcept { return *rules_; }
  void set_rules(const limiter_rules& rules) noexcept { rules_ = &rules; }

  // --- Whether one more may start

  /// An entry heavier than the limit fits when it would be alone.
  [[nodiscard]] bool fits_beside(std::int64_t weight_held, const entry& candidate) const noexcept {
    return has_room(weight_held, candidate.weight);
  }
  [[nodiscard]] bool fits(const entry& candidate) const noexcept { return fits_beside(weight_, candidate); }

  /// The earliest time for one more grant, or `never` if a call must begin or end first.
  [[nodiscard]] instant opens_at(const entry& candidate) const noexcept;
  /// The same, with the reason. That of a policy comes before that of a rate which opens at the same time.
  [[nodiscard]] opening opens(const entry& candidate) const noexcept;

  /// For a limiter whose holders are counted elsewhere: when one more task may start beside them, or `never`.
  [[nodiscard]] instant opens_beside(const load& held, const load& task) const noexcept;

  [[nodiscard]] bool admits(const entry& candidate, instant now) const noexcept {
    return fits(candidate) && opens_at(candidate) <= now;
  }

  /// What the entry reads without being called, or null.
  [[nodiscard]] cause_ptr rejection(const entry& candidate, instant now) const noexcept {
    return policies_ ? policies_->rejection(cost_of(candidate), now) : nullptr;
  }

  // --- Holders and their calls

  void enter(const entry& granted) noexcept {
    WEIR_ASSERT(fits(granted));
    weight_ += granted.weight;
    ++holders_;
    ++reserved_;
    if (granted.extras) count_extra_cost(granted.extras->cost - 1, true);
  }

  void leave(const entry& holder) noexcept {
    weight_ -= holder.weight;
    --holders_;
    if (holder.has_reservation) --reserved_;
    if (holder.extras) count_extra_cost(1 - holder.extras->cost, holder.has_reservation);
    WEIR_ASSERT(weight_ >= holders_ && holders_ >= reserved_ && reserved_ >= 0);
  }

  /// Spends a reservation.
  void record_call(const entry& called, instant now);

  /// Spends a reservation of cost 1 without the time, which the next `catch_up` supplies.
  void count_call() noexcept {
    --reserved_;
    ++calls_made_;
  }
  void count_call_without_grant() noexcept { ++calls_made_; }
  void catch_up(instant now);

  /// Counts calls that had no grant here. They come oldest first.
  void restore_calls(instant at, std::int64_t calls, std::int64_t cost);

  /// Adds to the cost of the calls at that time, or takes back some of it.
  void correct_cost(instant at, std::int64_t change);

  // A member of a shared limit takes its refunds, and the shared limiter applies them.
  [[nodiscard]] cost_refund take_refund() noexcept { return std::exchange(refund_, {}); }
  void apply_refund(const cost_refund& refund) noexcept {
    if (refund.amount != 0) costs_.take_back(refund);
  }

  /// A holder that waits for a child makes no request, so the pacer does not count it.
  void count_nested_waits(int change) noexcept { nested_waits_ += change; }

  // --- Policies

  /// Tells the policies, and begins the pause that they ask for.
  void hear(const attempt_report& report, verdict& decided);
  void pause_until(instant end) noexcept { paused_until_ = std::max(paused_until_, end); }

  /// What must be computed before the next grant, or null. Nothing is due from then until `complete`.
  [[nodiscard]] std::unique_ptr<computation> start_computation(instant now);
  void complete(computation& done);

  // --- State

  [[nodiscard]] std::int64_t weight() const noexcept { return weight_; }
  [[nodiscard]] std::int64_t holders() const noexcept { return holders_; }
  [[nodiscard]] std::int64_t cost_held() const noexcept { return holders_ + extra_cost_held_; }
  [[nodiscard]] std::int64_t reserved() const noexcept { return reserved_; }
  [[nodiscard]] std::int64_t cost_reserved() const noexcept { return reserved_ + extra_cost_reserved_; }
  [[nodiscard]] std::int64_t calls_under_way() const noexcept { return holders_ - reserved_ - nested_waits_; }
  [[nodiscard]] std::int64_t calls_made() const noexcept { return calls_made_; }
  /// All that was ever added to the log of costs. It wraps round.
  [[nodiscard]] std::uint64_t cost_added() const noexcept { return cost_added_; }
  [[nodiscard]] bool has_refund() const noexcept { return refund_.amount != 0; }
  [[nodiscard]] const call_log& calls() const noexcept { return calls_; }
  [[nodiscard]] const cost_log& costs() const noexcept { return costs_; }
  [[nodiscard]] instant last_call() const noexcept {
    return calls_.total() == 0 ? instant::min() : calls_.last();
  }
  [[nodiscard]] instant paused_until() const noexcept { return paused_until_; }
  /// The end of the pause, or of the time for which a stated quota is spent. It holds for any caller.
  [[nodiscard]] instant closed_until() const noexcept;
  [[nodiscard]] bool has_unclocked_calls() const noexcept { return calls_made_ != calls_.total(); }
  [[nodiscard]] bool has_policies() const noexcept { return policies_ != nullptr; }
  [[nodiscard]] bool is_in_outage() const noexcept {
    return policies_ && policies_->outages() != nullptr && policies_->outages()->is_away();
  }
  [[nodiscard]] bool is_held_by_quota(std::int64_t cost, instant now) const noexcept;
  [[nodiscard]] bool depends_on_time(instant now) const noexcept {
    return !rules_->rates.empty() || !rules_->cost_rates.empty() || has_policies() || paused_until_ > now;
  }

  // If no more calls are made:
  /// From when all that it knows is in its logs.
  [[nodiscard]] instant plain_at() const noexcept;
  /// From when a fresh limiter would do as well.
  [[nodiscard]] instant forgettable_at() const noexcept;

 private:
  void count_extra_cost(std::int64_t change, bool is_reserved) noexcept {
    extra_cost_held_ += change;
    if (is_reserved) extra_cost_reserved_ += change;
  }
  [[nodiscard]] bool has_room(std::int64_t weight_held, std::int64_t weight) const noexcept {
    return weight_held == 0 || weight <= rules_->limit - weight_held;
  }
  [[nodiscard]] load own_load() const noexcept { return {weight_, reserved_, cost_reserved()}; }
  [[nodiscard]] instant rates_open_at(const load& held, std::int64_t cost) const noexcept;
  [[nodiscard]] ticks widened(const rate& allowed) const noexcept;

  const limiter_rules* rules_;
  std::int64_t weight_ = 0;
  std::int64_t holders_ = 0;
  std::int64_t reserved_ = 0;
  std::int64_t calls_made_ = 0;
  std::int64_t nested_waits_ = 0;
  // Costs beyond 1 for each, so that entries without a cost need no sums.
  std::int64_t extra_cost_held_ = 0;
  std::int64_t extra_cost_reserved_ = 0;
  std::uint64_t cost_added_ = 0;
  cost_refund refund_;
  instant paused_until_ = instant::min();
  call_log calls_;
  cost_log costs_;                        // Empty without cost rates.
  std::unique_ptr<policy_set> policies_;  // Null while it would be empty.
};

}  // namespace weir::detail
