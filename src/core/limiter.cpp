#include "core/limiter.hpp"

#include <algorithm>

namespace weir::detail {

ticks limiter_rules::longest_window() const noexcept {
  const rate* longest = nullptr;
  for (const std::vector<rate>* kind : {&rates, &cost_rates}) {
    for (const rate& each : *kind) {
      if (longest == nullptr || each.window > longest->window) longest = &each;
    }
  }
  return longest != nullptr ? widened_window(*longest, slack) : ticks{};
}

std::int64_t limiter_rules::most_cost() const noexcept {
  std::int64_t most = integer::max;
  for (const rate& allowed : cost_rates) most = std::min<std::int64_t>(most, allowed.calls);
  return most;
}

ticks limiter::widened(const rate& allowed) const noexcept { return widened_window(allowed, rules_->slack); }

instant limiter::rates_open_at(const load& held, std::int64_t cost) const noexcept {
  instant opens = instant::min();
  for (const rate& allowed : rules_->rates) {
    if (held.calls >= allowed.calls) return never;
    const std::int64_t must_expire = calls_.total() + held.calls + 1 - allowed.calls;
    if (must_expire > 0) opens = std::max(opens, after(calls_.time_of(must_expire), widened(allowed)));
  }
  for (const rate& allowed : rules_->cost_rates) {
    // If the budget was lowered under a waiting task, that task takes a whole window.
    const std::int64_t room = allowed.calls - std::min<std::int64_t>(cost, allowed.calls) - held.cost;
    if (room < 0) return never;
    opens = std::max(opens, after(costs_.falls_to(room), widened(allowed)));
  }
  return opens;
}

instant limiter::opens_at(const entry& candidate) const noexcept {
  const std::int64_t cost = cost_of(candidate);
  const instant opens = std::max(paused_until_, rates_open_at(own_load(), cost));
  return policies_ ? std::max(opens, policies_->opens(*this, cost).at) : opens;
}

opening limiter::opens(const entry& candidate) const noexcept {
  opening latest = policies_ ? policies_->opens(*this, cost_of(candidate)) : opening{};
  latest.delay_to(paused_until_, hold::throttle);
  latest.delay_to(rates_open_at(own_load(), cost_of(candidate)), hold::rate);
  return latest;
}

instant limiter::opens_beside(const load& held, const load& task) const noexcept {
  return has_room(held.weight, task.weight) ? std::max(paused_until_, rates_open_at(held, task.cost)) : never;
}

void limiter::record_call(const entry& called, instant now) {
  count_call();
  extra_cost_reserved_ -= cost_of(called) - 1;
  catch_up(now);
  correct_cost(now, cost_of(called));
  if (policies_) policies_->note_call(called, *this, now);
}

void limiter::catch_up(instant now) {
  if (!has_unclocked_calls()) return;
  std::int64_t most_calls = 0;
  for (const rate& allowed : rules_->rates) most_calls = std::max<std::int64_t>(most_calls, allowed.calls);
  const instant horizon = now - rules_->longest_window();
  calls_.record(now, calls_made_ - calls_.total());
  calls_.forget(most_calls, horizon, rules_->spare_records);
  if (!rules_->cost_rates.empty()) costs_.forget(horizon);
}

void limiter::restore_calls(instant at, std::int64_t calls, std::int64_t cost) {
  calls_made_ += calls;
  catch_up(at);
  correct_cost(at, cost);
}

void limiter::correct_cost(instant at, std::int64_t change) {
  if (rules_->cost_rates.empty() || change == 0) return;
  costs_.add(at, change);
  if (change > 0) {
    cost_added_ += static_cast<std::uint64_t>(change);
  } else {
    refund_ = {std::min(refund_.amount - change, integer::max / 2), std::min(refund_.since, at)};
  }
}

void limiter::hear(const attempt_report& report, verdict& decided) {
  if (!policies_) {
    if (!policy_set::is_needed_for(report)) return;
    policies_ = std::make_unique<policy_set>();
  }
  policies_->hear(report, *this, decided);
  if (decided.pause > ticks::zero()) pause_until(after(report.end, decided.pause));
  if (policies_->empty()) policies_.reset();
}

std::unique_ptr<computation> limiter::start_computation(instant now) {
  pacing_policy* pacing = policies_ ? policies_->pacing() : nullptr;
  return pacing != nullptr ? pacing->start_computation(now) : nullptr;
}

void limiter::complete(computation& done) {
  if (policies_ && policies_->pacing() != nullptr) policies_->pacing()->complete(done);
}

instant limiter::closed_until() const noexcept {
  const quota_policy* quotas = policies_ ? policies_->quotas() : nullptr;
  return quotas != nullptr ? std::max(paused_until_, quotas->spent_until()) : paused_until_;
}

bool limiter::is_held_by_quota(std::int64_t cost, instant now) const noexcept {
  const quota_policy* quotas = policies_ ? policies_->quotas() : nullptr;
  return quotas != nullptr && quotas->opens_at(*this, cost) > now;
}

instant limiter::plain_at() const noexcept {
  return policies_ ? std::max(paused_until_, policies_->matters_until(*this)) : paused_until_;
}

instant limiter::forgettable_at() const noexcept {
  const ticks window = rules_->longest_window();
  if (window == ticks::zero()) return plain_at();
  return std::max(plain_at(), after(std::max(last_call(), costs_.last()), window));
}

}  // namespace weir::detail
