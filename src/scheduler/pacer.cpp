#include "scheduler/pacer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace weir::detail {
namespace {

// The share of the believed rate that is used, and the most that is kept of a rate that was refused.
constexpr double rate_margin = 0.97;
constexpr double rate_kept = 0.97;
constexpr double average_kept = 0.8;

// A cap is cheap to try, so it need not be the likeliest explanation.
constexpr double cap_worth_trying = 0.2;
constexpr double cap_certain = 0.9;
// Calls under a cap are still spread over this share of their latency, or a bucket would pass for a cap.
constexpr double cap_spacing = 0.8;

// What probing may cost: the share of calls that are refused, and the share of time that is paused.
constexpr double refusal_budget = 0.02;
constexpr double pause_budget = 0.08;
constexpr double most_refusals_owed = 16;
constexpr double least_hold_calls = 100;
// A cap that is a guess is tested at once, unless a pause would cost more calls than this.
constexpr double cheap_pause_calls = 90;

constexpr double first_step = 0.08;
constexpr double step_growth = 1.7;
constexpr double step_seconds = 1.2;
constexpr double step_calls = 10;
constexpr double cap_step_latencies = 2;
constexpr double worthwhile_rise = 1.1;
constexpr int steps_to_freedom = 10;

// A scout is given this many times as long as the last refusal took, within these bounds in seconds.
constexpr double scout_patience = 1.5;
constexpr double least_patience = 0.002;
constexpr double most_patience = 1;

// While the other side stays shut and does not say for how long, each try adds this share to the wait.
constexpr double wait_growth = 0.4;

// This much of a call's lateness is made up for, so that a timer's does not add to every gap.
constexpr double lateness_forgiven = 0.002;

ticks ticks_in(double seconds) noexcept { return to_ticks(std::chrono::duration<double>{seconds}); }

}  // namespace

instant pacer::opens_at(std::int64_t reserved, std::int64_t under_way) const noexcept {
  // The first call after a pause sets the bounds, so those of the last round do not hold it back.
  if (round_.calls == 0) return reserved > 0 ? never : next_call_;
  if (bounds_.cap > 0 && static_cast<double>(reserved + under_way) >= bounds_.cap) return never;
  // The next call's time follows from that of the last, which is not known until it is made.
  if (reserved > 0 && (gap() > 0 || awaits_scout(reserved))) return never;
  if (under_way == 0 || !awaits_scout(reserved)) return next_call_;
  const double refusal_took = seconds_in(signal_.first.at - signal_.called_at);
  const double patience = std::clamp(scout_patience * refusal_took, least_patience, most_patience);
  return std::max(next_call_, after(last_call_, ticks_in(patience)));
}

double pacer::gap() const noexcept {
  if (bounds_.cap > 0) return cap_spacing * latency_ / bounds_.cap;
  return bounds_.rate > 0 ? 1 / bounds_.rate : 0;
}

bool pacer::awaits_scout(std::int64_t reserved) const noexcept {
  const std::int64_t latest = round_.calls + reserved;
  return round_.successes < latest &&
         (latest == round_.scout_after_pause || latest == round_.scout_after_cap);
}

void pacer::note_call(instant now) {
  if (round_.calls++ == 0) begin_round(now);
  history_.note_call(now);
  last_call_ = now;
  next_call_ = after(std::max(next_call_, now - ticks_in(lateness_forgiven)), ticks_in(gap()));
}

void pacer::begin_round(instant now) {
  round_.began = next_call_ = now;
  begin_step(now);
  signal_.pause = seconds_in(now - signal_.called_at);

  const refusal& first = signal_.first;
  const evidence seen =
      history_.gather(signal_.ended.first_number, first.refused.number, first.refused.at_once,
                      first.stated ? std::optional{first.pause} : std::nullopt, now);
  belief_ = signal_.believed;
  if (seen.round_begins < seen.accepted.size()) belief_.learn(seen, seconds_in(signal_.called_at));
  choose_bounds();
}

void pacer::choose_bounds() {
  if (belief_.chance_of_cap() < cap_worth_trying) {
    bounds_ = {.rate = plausible(rate_margin * belief_.best_rate(0))};
    return;
  }
  bounds_ = {.cap = belief_.cap()};
  round_.is_guess = belief_.chance_of_cap() < cap_certain;
  // The cap may really be a window's whole allowance. If so, the first call beyond it is refused.
  if (round_.is_guess) round_.scout_after_cap = static_cast<std::int64_t>(bounds_.cap) + 1;
}

// No belief is trusted outside what was seen: the round's own average got through, and its pace did not.
double pacer::plausible(double rate) const noexcept {
  const round& ended = signal_.ended;
  if (ended.calls == 0) return rate;
  const auto accepted = static_cast<double>(signal_.first.refused.number - ended.first_number);
  const double period = seconds_in(round_.began - ended.began);
  if (period > 0) rate = std::max(rate, average_kept * accepted / period);
  return signal_.in_force.rate > 0 ? std::min(rate, rate_kept * signal_.in_force.rate) : rate;
}

void pacer::note_success(const call& accepted, instant now) {
  history_.note_success(accepted.number, accepted.at_once);
  refusals_owed_ = std::max(refusals_owed_ - refusal_budget, 0.0);
  if (accepted.number < round_.first_number || round_.calls == 0) return;
  // The quickest of the round, so that one slow call does not space out the rest.
  const double took = seconds_in(now - history_.time_of(accepted.number));
  latency_ = round_.successes++ == 0 ? took : std::min(latency_, took);
  if (!has_proved_step(now)) return;

  if (round_.steps == 0 && bounds_.rate > 0) {
    const double better = rate_margin * belief_.best_rate(bounds_.rate / rate_margin * 1.001);
    if (better > worthwhile_rise * bounds_.rate) bounds_.rate = better;
  }
  if (round_.steps > 0 || has_paid_for_signal(now)) step_up();
  begin_step(now);
}

bool pacer::has_proved_step(instant now) const noexcept {
  const double elapsed = seconds_in(now - round_.step_began);
  const auto successes = static_cast<double>(round_.successes - round_.successes_before_step);
  if (bounds_.cap > 0) return elapsed >= cap_step_latencies * latency_ && successes > bounds_.cap;
  return elapsed >= step_seconds + latency_ && successes >= step_calls;
}

bool pacer::has_paid_for_signal(instant now) const noexcept {
  const double cost = signal_.pause + latency_;
  if (round_.is_guess && cost * bounds_.cap < cheap_pause_calls * latency_) return true;
  if (static_cast<double>(round_.successes) < least_hold_calls) return false;
  return refusals_owed_ == 0 && pause_budget * seconds_in(now - round_.began) >= cost;
}

void pacer::begin_step(instant now) noexcept {
  round_.step_began = now;
  round_.successes_before_step = round_.successes;
}

void pacer::step_up() noexcept {
  const double share = first_step * std::pow(step_growth, round_.steps++);
  bounds_.rate *= 1 + share;
  bounds_.cap += std::ceil(bounds_.cap * share);
}

bool pacer::is_obsolete() const noexcept { return round_.steps >= steps_to_freedom; }

void pacer::note_refusal(const refusal& heard) {
  const std::int64_t number = heard.refused.number;
  history_.note_refusal(number);
  refusals_owed_ = std::min(refusals_owed_ + 1, most_refusals_owed);

  const bool is_still_shut = number == round_.first_number;
  if (number > round_.first_number) {
    signal_ = {.ended = round_, .in_force = bounds_, .believed = belief_};
    blame(heard);
  } else if (number < signal_.first.refused.number && number >= signal_.ended.first_number) {
    blame(heard);  // Answers may come out of order.
  }
  ++signal_.refusals;
  if (number < round_.first_number) return;

  round_ = {.first_number = history_.next_number(),
            .scout_after_pause = is_still_shut || !heard.stated ? 1 : 0};
  next_call_ = instant::min();
  if (is_still_shut && !heard.stated) {
    next_call_ = after(heard.at, ticks_in(wait_growth * seconds_in(heard.at - signal_.called_at)));
  }
}

void pacer::blame(const refusal& heard) noexcept {
  signal_.first = heard;
  signal_.called_at = history_.time_of(heard.refused.number);
}

}  // namespace weir::detail
