#include "core/policies/stated_quota.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>

#include "core/limiter.hpp"

namespace weir::detail {
namespace {

constexpr ticks one_second = std::chrono::seconds{1};
constexpr ticks longest_blind_wait = std::chrono::minutes{1};

// How much longer than another a call may take to reach the other side: this, and 1% of the window.
constexpr ticks transit_spread = std::chrono::milliseconds{30};

// What each statement keeps of a higher rate of refill that an earlier one implied.
constexpr double refill_kept = 0.99;

constexpr double margin_step = 1.3;  // In calls.
constexpr double margin_growth = 1.4;
constexpr double widest_margin = 0.2;   // As a share of the limit.
constexpr double margin_kept = 0.9995;  // By each success.

// So many calls in a row that do not state a quota show that it no longer applies.
constexpr std::size_t most_silent_calls = 1000;

std::int64_t to_count(double amount) noexcept {
  return static_cast<std::int64_t>(std::clamp(amount, 0.0, 1e18));
}

double in_fractional_seconds(ticks length) noexcept { return std::chrono::duration<double>{length}.count(); }

}  // namespace

stated_quota::stated_quota(const quota& first, const limiter& owner)
    : name_(first.name),
      counts_cost_(first.of_cost),
      max_pause_(to_ticks(owner.rules().throttling.max_pause)),
      calls_before_margin_(owner.calls_made()) {}

// --- When a call is covered

double stated_quota::units(std::int64_t calls, std::int64_t cost) const noexcept {
  if (!counts_cost_) return static_cast<double>(calls);
  return has_stated_costs_ ? static_cast<double>(cost)
                           : static_cast<double>(calls) * std::max(estimate_.per_call(), 1.0);
}

std::int64_t stated_quota::unanswered_calls(const limiter& owner) const noexcept {
  return owner.holders() - std::ssize(answered_);
}

double stated_quota::unanswered_units(const limiter& owner) const noexcept {
  return units(unanswered_calls(owner), owner.cost_held() - answered_cost_);
}

instant stated_quota::opens_at(const limiter& owner, std::int64_t cost) const noexcept {
  // A task that states a cost shows that the others' costs of 1 are meant, even before it has been called.
  const double own = counts_cost_ && cost != 1 ? static_cast<double>(cost) : units(1, cost);
  const double needed = own + unanswered_units(owner) + silent_units_ + std::floor(margin_);
  const bool is_alone = unanswered_calls(owner) == 0;
  const bool can_count = is_alone || cost != 1 || !estimates_cost() || estimate_.per_call() > 0;
  const instant covered =
      can_count ? std::min(covered_by_replies(needed), covered_by_own_calls(needed)) : never;
  if (owner.reserved() != 0) return covered;
  // The oldest call may have cost less than this one, so our own record is safer than a trial.
  if (counts_cost_ && has_opened_window_ && !has_company() && covered != never) {
    return std::min(covered, after(statements_.front().heard, max_pause_));
  }
  if (is_alone) return std::min(covered, trial_at(needed));
  // An answer is due, which tells more than a trial would. But a call may run for hours before it answers.
  const ticks patience = std::max(window_, one_second);
  return std::min(covered, std::max(trial_at(needed), after(owner.last_call(), patience)));
}

instant stated_quota::covered_by_replies(double needed) const noexcept {
  const statement& lowest = statements_.front();
  if (needed <= lowest.remaining) return instant::min();
  if (!refills_ || !has_reset_ || needed > limit_) return never;
  if (refill_ <= 0) return lowest.reset;
  const std::chrono::duration<double> wait{(needed - lowest.remaining) / refill_};
  return std::min(after(lowest.heard, to_ticks(wait)), lowest.reset);
}

instant stated_quota::covered_by_own_calls(double needed) const noexcept {
  if (!knows_window() || has_company()) return never;
  if (estimates_cost()) return own_calls_return(needed);
  return needed <= limit_ ? expiries_.falls_to(to_count(limit_ - needed)) : never;
}

// When enough of our calls have expired since the lowest statement, if what others use stays as it is.
instant stated_quota::own_calls_return(double needed) const noexcept {
  const statement& lowest = statements_.front();
  const auto logged = static_cast<double>(expiries_.sum_after(lowest.heard));
  if (logged == 0 || needed > limit_) return never;
  double lacking = std::max(needed - lowest.remaining, 0.0);
  if (estimates_cost()) {
    // The log counts calls, and those that expire first may have been cheaper than the rest.
    lacking *= logged / std::max(limit_ - lowest.remaining, 1.0);
    lacking += std::sqrt(lacking);
  }
  return expiries_.falls_to(to_count(logged - lacking));
}

bool stated_quota::is_trial(const attempt_report& report) const noexcept {
  if (statements_.empty() || report.call_number != statements_.back().calls_made + 1) return false;
  const double needed = units(1, report.cost) + std::floor(margin_);
  return std::min(covered_by_replies(needed), covered_by_own_calls(needed)) > report.start;
}

instant stated_quota::trial_at(double needed) const noexcept {
  const statement& lowest = statements_.front();
  instant due = after(lowest.reset, trial_delay_);
  if (knows_window() && has_company()) due = std::min(due, own_calls_return(needed));
  return std::min(due, after(lowest.heard, max_pause_));
}

bool stated_quota::is_out_of_reach(std::int64_t cost, instant now) const noexcept {
  const statement& lowest = statements_.front();
  const instant bound = after(lowest.heard, max_pause_);
  if (!has_reset_ || lowest.reset <= bound || now >= bound) return false;
  const double needed = units(1, cost) + silent_units_ + std::floor(margin_);
  return std::min(covered_by_replies(needed), covered_by_own_calls(needed)) > bound;
}

instant stated_quota::spent_until() const noexcept {
  const statement& lowest = statements_.front();
  if (lowest.remaining >= 1) return instant::min();
  return std::min({covered_by_replies(1), lowest.reset, after(lowest.heard, max_pause_)});
}

instant stated_quota::matters_until() const noexcept {
  const statement& latest = statements_.back();
  const instant whole = std::max({latest.reset, statements_.front().reset, expiries_.last()});
  return std::min(whole, after(latest.heard, max_pause_));
}

// --- Learning

void stated_quota::hear_statement(const attempt_report& report, const limiter& owner) {
  const quota& stated = *report.stated;
  const auto remaining = static_cast<double>(std::max<std::int64_t>(stated.remaining, 0));
  has_stated_costs_ = has_stated_costs_ || report.cost != 1 || owner.cost_held() != owner.holders();
  refills_ = stated.refills;
  has_reset_ = stated.reset.has_value();
  limit_ =
      stated.limit ? static_cast<double>(*stated.limit) : std::max(limit_, remaining + units(1, report.cost));
  limit_ = std::max({limit_, remaining, 1.0});

  const bool was_trial = is_trial(report);
  if (was_trial && margin_ > 0) delay_trials(report, remaining);
  const statement heard{owner.calls_made(), report.end, remaining, reset_of(report, remaining)};
  if (refills_ && has_reset_) learn_refill(report, remaining);
  if (estimates_cost()) {
    estimate_.learn({report.call_number, report.start, remaining}, refills_ ? refill_ : 0);
  }

  const auto [answer, is_first_of_call] =
      answered_.try_emplace(report.task, answered_call{report.cost, was_trial});
  answer->second.remaining = remaining;
  if (is_first_of_call) answered_cost_ += report.cost;
  if (!refills_ && has_reset_) {
    learn_window(report, remaining);
    if (is_first_of_call) answer->second.expiry = log_expiry(report, to_ticks(*stated.reset));
    if (!estimates_cost()) look_for_others(report, owner, remaining);
  }
  keep(heard, report.call_number);
}

instant stated_quota::reset_of(const attempt_report& report, double remaining) noexcept {
  if (!has_reset_) {
    // The wait doubles while trial calls find nothing left.
    if (remaining >= units(1, report.cost) || blind_wait_ == ticks::zero()) {
      blind_wait_ = one_second;
    } else if (is_trial(report)) {
      blind_wait_ = std::min(2 * blind_wait_, longest_blind_wait);
    }
    return after(report.end, blind_wait_);
  }
  const instant reset = after(report.end, to_ticks(*report.stated->reset));
  if (refills_ || statements_.empty()) return reset;
  // Resets are often rounded up to whole seconds, so the earliest of one window's is the closest.
  const statement& before = statements_.front();
  const bool is_rounded = to_ticks(*report.stated->reset) % one_second == ticks::zero();
  const bool is_same_window = remaining < before.remaining && before.reset > report.end &&
                              reset - before.reset < one_second && !counts_cost_;
  return is_rounded && is_same_window ? std::min(reset, before.reset) : reset;
}

// `remaining` may have been rounded down, and may date from the call's start. So this errs on the low side.
void stated_quota::learn_refill(const attempt_report& report, double remaining) noexcept {
  const double seconds = in_fractional_seconds(to_ticks(*report.stated->reset) + (report.end - report.start));
  if (seconds > 0) refill_ = std::max((limit_ - remaining - 1) / seconds, refill_ * refill_kept);
}

void stated_quota::learn_window(const attempt_report& report, double remaining) noexcept {
  // The reset may have been measured at any moment of the call. Windows are mostly whole seconds.
  const ticks reset = to_ticks(*report.stated->reset);
  const ticks latency = report.end - report.start;
  window_ =
      std::max(window_, std::min<ticks>(std::chrono::ceil<std::chrono::seconds>(reset), reset + latency));
  // A call that may have been refused does not move the reset.
  const bool was_accepted = remaining >= units(1, report.cost) * (estimates_cost() ? 2 : 1);
  if (was_accepted && (window_ % one_second != ticks::zero() || reset + latency < window_)) {
    has_steady_reset_ = false;
  }
}

instant stated_quota::log_expiry(const attempt_report& report, ticks reset) {
  const instant arrival = std::min(report.end, after(report.start, transit_spread + (window_ / 100)));
  instant expiry = std::max(after(arrival, window_), after(report.end, reset));
  // Rounded up, so that a long window needs only so many records.
  if (const ticks grain = window_ / 4096; grain > one_second) {
    expiry = after(expiry, grain - (expiry % grain));
  }
  expiries_.forget(report.start - window_);
  expiries_.add(expiry, logged_units(report.cost));
  return expiry;
}

void stated_quota::look_for_others(const attempt_report& report, const limiter& owner,
                                   double remaining) noexcept {
  const double ours = static_cast<double>(expiries_.sum_after(report.start)) + unanswered_units(owner);
  const double unexplained = std::max(limit_ - remaining - ours, 0.0);
  if (unexplained == 0 && report.stated->limit && statements_.empty()) has_opened_window_ = true;
  if (unexplained > 0) others_matter_until_ = after(report.end, 2 * window_);
}

void stated_quota::keep(const statement& heard, std::int64_t call_number) {
  while (!silent_.empty() && silent_.front().calls_made < call_number) {
    silent_units_ -= silent_.front().units;
    silent_.pop_front();
  }
  while (!statements_.empty() && statements_.front().calls_made < call_number) statements_.pop_front();
  const auto is_no_lower = [&](const statement& older) {
    const double gained = refills_ ? refill_ * in_fractional_seconds(heard.heard - older.heard) : 0;
    return older.remaining + gained >= heard.remaining;
  };
  while (!statements_.empty() && is_no_lower(statements_.back())) statements_.pop_back();
  statements_.push_back(heard);
}

bool stated_quota::hear_end(const attempt_report& report, const limiter& owner) {
  const auto found = answered_.find(report.task);
  const bool has_succeeded = report.outcome == attempt_outcome::succeeded;
  if (has_succeeded) margin_ *= margin_kept;
  if (found == answered_.end()) {
    silent_.push_back({owner.calls_made(), units(1, report.cost)});
    silent_units_ += silent_.back().units;
    const bool was_due_to_state_it =
        has_succeeded && report.start >= std::min(statements_.front().reset, matters_until());
    is_gone_ = was_due_to_state_it || silent_.size() >= most_silent_calls;
    if (!refills_ && has_reset_) log_expiry(report, {});
    return false;
  }

  const answered_call answer = found->second;
  answered_cost_ -= answer.cost;
  answered_.erase(found);
  const double most_it_needed = units(1, answer.cost) * (estimates_cost() ? 2 : 1);
  if (report.outcome != attempt_outcome::throttled || answer.remaining >= most_it_needed) return false;
  expiries_.take_back({logged_units(answer.cost), answer.expiry});
  if (estimates_cost() && answer.remaining >= estimate_.per_call()) {
    estimate_.raise_above(answer.remaining);
  } else {
    widen_margin(report, owner, answer.was_trial);
  }
  return true;
}

void stated_quota::delay_trials(const attempt_report& report, double remaining) noexcept {
  const bool found_room = remaining >= units(1, report.cost) + std::floor(margin_);
  const ticks round_trip = report.end - report.start;
  trial_delay_ = found_room ? trial_delay_ / 2
                            : std::min(trial_delay_ + (trial_delay_ / 2) + round_trip,
                                       std::max(window_, one_second) / 2);
}

void stated_quota::widen_margin(const attempt_report& report, const limiter& owner, bool was_trial) noexcept {
  if (report.call_number <= calls_before_margin_ || !has_reset_) return;
  calls_before_margin_ = owner.calls_made();
  const double grown =
      (was_trial ? margin_ : margin_growth * margin_) + (margin_step * units(1, report.cost));
  margin_ = std::min(grown, widest_margin * limit_);
}

}  // namespace weir::detail
