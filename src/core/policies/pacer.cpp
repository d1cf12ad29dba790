#include "core/policies/pacer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>
#include <utility>

namespace weir::detail {
namespace {

// The share of the believed rate that is used, the most that is kept of a rate that was refused, and the
// least that is kept of the average that got through.
constexpr double rate_margin = 0.98;
constexpr double rate_kept = 0.95;
constexpr double average_kept = 0.8;

// A cap is cheap to try, so it need not be the likeliest explanation, least of all for the first signal.
constexpr double cap_worth_trying = 0.08;
constexpr double cap_worth_blaming = 0.4;
// A limit that is not to blame is still kept to if it is this likely.
constexpr double near_certain = 0.9;
// Calls under a cap are still spread over this share of their latency, or a bucket would pass for a cap.
constexpr double cap_spacing = 0.9;

// What probing may cost: the share of calls that are refused, and the share of time that is paused.
constexpr double refusal_budget = 0.02;
constexpr double pause_budget = 0.11;
constexpr double most_refusals_owed = 8;
constexpr double least_hold_calls = 100;
// A cap that is a guess is tested at once, unless a pause would cost more calls than this.
constexpr double cheap_pause_calls = 50;

// A probe raises a bound by a share that grows with each step. A step lasts long enough to be refused.
constexpr double first_step = 0.08;
constexpr double step_growth = 2.2;
constexpr double step_seconds = 1.2;
constexpr double step_calls = 10;
constexpr double cap_step_latencies = 2;
constexpr int steps_to_freedom = 10;
constexpr double keeping_pace = 0.85;    // Below this share of the rate, something else holds calls back.
constexpr double worthwhile_rise = 1.1;  // A smaller one is left to a probe.

// A first pause this long, which no stated wait announced, may have been maintenance and no limit at all. Its
// bound is probed at once, from a later step and with fewer calls for each.
constexpr double doubtful_pause = 5;
constexpr int first_doubting_step = 3;
constexpr double doubting_step_calls = 2;

// A trial call is given this many times as long as the last refusal took, within these bounds in seconds.
constexpr double trial_patience = 1.5;
constexpr double least_patience = 0.002;
constexpr double most_patience = 1;

// A long while is this many times the slowest recent call, the pause, or a second.
constexpr double long_while_factor = 4;
constexpr double slowest_kept = 0.95;  // By each success.

// While the other side stays shut and does not say for how long, each try adds this share to the wait.
constexpr double wait_growth = 0.4;
// It also waits at least this share of the pause that the signal before needed.
constexpr double wait_repeated = 0.6;
constexpr double longest_own_wait = 60;

// This much of a call's lateness is made up for, so that a timer's does not add to every gap.
constexpr double lateness_forgiven = 0.002;

ticks ticks_in(double seconds) noexcept { return to_ticks(std::chrono::duration<double>{seconds}); }

}  // namespace

instant pacer::opens_at(std::int64_t reserved, std::int64_t under_way) const noexcept {
  const bool is_full = bounds_.cap > 0 && static_cast<double>(reserved + under_way) >= bounds_.cap;
  // The next call's time follows from that of the last, which is not known until it is made.
  if (reserved > 0 && (is_full || round_.calls == 0 || gap() > 0 || awaits_trial(reserved))) return never;
  // A cap is only a belief, and must not let a few calls that run for hours hold up the rest.
  if (is_full) return std::max(next_call_, after(last_call_, ticks_in(long_while())));
  if (under_way == 0 || round_.calls == 0 || !awaits_trial(0)) return next_call_;
  const double patience = std::clamp(trial_patience * signal_.refusal_took(), least_patience, most_patience);
  return std::max(next_call_, after(last_call_, ticks_in(patience)));
}

double pacer::long_while() const noexcept {
  return long_while_factor * std::max({1.0, slowest_lately_, signal_.pause()});
}

double pacer::gap() const noexcept {
  if (bounds_.rate > 0) return 1 / bounds_.rate;
  return bounds_.cap > 0 ? cap_spacing * latency_ / bounds_.cap : 0;
}

bool pacer::awaits_trial(std::int64_t reserved) const noexcept {
  const std::int64_t latest = round_.calls + reserved;
  return round_.successes < latest &&
         (latest == round_.trial_after_pause || latest == round_.trial_after_cap);
}

void pacer::note_call(instant now, std::int64_t under_way) {
  if (round_.calls == 0) begin_round(now);
  if (round_.calls++ != 0 && bounds_.cap > 0) {
    bounds_.cap = std::max(bounds_.cap, static_cast<double>(under_way));  // If it gave way.
  }
  history_.note_call(now, under_way);
  last_call_ = now;
  next_call_ = after(std::max(next_call_, now - ticks_in(lateness_forgiven)), ticks_in(gap()));
}

void pacer::begin_round(instant now) {
  plan made = plan_ ? std::move(*plan_) : make_plan(now);
  plan_.reset();
  belief_ = std::move(made.believed);
  bounds_ = made.chosen;
  better_rates_ = std::move(made.better_rates);
  round_.began = next_call_ = now;
  begin_step(now);

  const bool was_announced = signal_.first.stated && seconds_in(signal_.first.pause) >= 1;
  round_.is_doubted =
      !was_announced && signal_.pause() >= doubtful_pause && signal_.pause_before < doubtful_pause;
  if (round_.is_doubted) round_.steps = first_doubting_step;
  round_.is_guess = made.is_guess;
  if (!round_.is_guess) return;
  // If the cap is really a window's whole allowance, the first call beyond it is refused. If it is a
  // bucket's, and the wait was for one token, so is the second call.
  round_.trial_after_cap = static_cast<std::int64_t>(bounds_.cap) + 1;
  if (round_.trial_after_pause == 0) round_.trial_after_pause = 2;
}

pacer::plan pacer::make_plan(instant now) const {
  const refusal& first = signal_.first;
  const evidence seen =
      history_.gather(signal_.ended.first_number, first.refused.number, first.refused.at_once,
                      first.stated ? std::optional{first.pause} : std::nullopt, now);
  plan made;
  made.believed = signal_.believed;
  made.believed.learn(seen, seconds_in(signal_.called_at - epoch_));
  if (!made.believed.is_noise()) choose_bounds(made, now);

  // A rate that has held for a while tells against the hypotheses that allow no more.
  for (double held = made.chosen.rate; held > 0;) {
    const double better = best_rate(made.believed, held);
    if (better <= worthwhile_rise * held) break;
    made.better_rates.insert(made.better_rates.begin(), held = better);
  }
  return made;
}

void pacer::choose_bounds(plan& made, instant now) const {
  const belief& believed = made.believed;
  const bool is_first = signal_.ended.calls == 0;
  const bool blames_cap = believed.cap_to_blame().chance >= (is_first ? cap_worth_trying : cap_worth_blaming);
  if (believed.cap().chance >= near_certain) made.chosen.cap = believed.cap().limit;
  if (blames_cap) made.chosen.cap = believed.cap_to_blame().cap;
  if (!blames_cap) {
    made.chosen.rate = plausible(best_rate(believed, 0), now);
  } else if (believed.chance_of_model() >= near_certain) {
    made.chosen.rate = best_rate(believed, 0);
  }
  made.is_guess = blames_cap && made.chosen.cap != signal_.believed.cap().limit;
}

double pacer::best_rate(const belief& believed, double survived) const {
  constexpr double rounding = 1.001;
  return rate_margin *
         believed.best_rate(rounding * survived / rate_margin, {signal_.pause(), signal_.refusal_took()});
}

// No belief is trusted outside what was seen: the round's own average got through, and its pace did not.
double pacer::plausible(double rate, instant now) const noexcept {
  const round& ended = signal_.ended;
  if (ended.calls == 0) return rate;
  const auto accepted = static_cast<double>(signal_.first.refused.number - ended.first_number);
  const double period = seconds_in(now - ended.began);
  if (period > 0) rate = std::max(rate, average_kept * accepted / period);
  return signal_.in_force.rate > 0 ? std::min(rate, rate_kept * signal_.in_force.rate) : rate;
}

void pacer::note_success(const call& accepted, instant now) {
  const bool is_known = accepted.at_once != 0;
  if (is_known) history_.note_success(accepted.number, accepted.at_once, now);
  refusals_owed_ = std::max(refusals_owed_ - refusal_budget, 0.0);
  if (accepted.number < round_.first_number || round_.calls == 0) return;
  if (is_known) note_latency(seconds_in(now - history_.time_of(accepted.number)));
  ++round_.successes;
  if (!has_proved_step(now)) return;

  if (round_.steps == 0 && !better_rates_.empty()) {
    bounds_.rate = better_rates_.back();
    better_rates_.pop_back();
  }
  if (round_.steps > 0 || has_paid_for_signal(now)) step_up(now);
  begin_step(now);
}

void pacer::note_latency(double took) noexcept {
  latency_ = round_.successes == 0 ? took : std::min(latency_, took);
  slowest_lately_ = std::max(slowest_lately_ * slowest_kept, took);
}

bool pacer::has_proved_step(instant now) const noexcept {
  const double elapsed = seconds_in(now - round_.step_began);
  const auto successes = static_cast<double>(round_.successes - round_.successes_before_step);
  if (bounds_.rate == 0) return elapsed >= cap_step_latencies * latency_ && successes > bounds_.cap;
  return elapsed >= step_seconds + latency_ &&
         successes >= (round_.is_doubted ? doubting_step_calls : step_calls);
}

bool pacer::has_paid_for_signal(instant now) const noexcept {
  const double cost = signal_.pause() + latency_;
  if (round_.is_guess && cost * bounds_.cap < cheap_pause_calls * latency_) return true;
  if (static_cast<double>(round_.successes) < least_hold_calls) return false;
  return refusals_owed_ == 0 && pause_budget * seconds_in(now - round_.began) >= cost;
}

void pacer::begin_step(instant now) noexcept {
  round_.step_began = now;
  round_.successes_before_step = round_.successes;
}

// Raises only the bound that holds calls back, or the other's refusal would hide how high this one can go.
void pacer::step_up(instant now) noexcept {
  const double share = first_step * std::pow(step_growth, round_.steps++);
  const auto successes = static_cast<double>(round_.successes - round_.successes_before_step);
  const bool keeps_pace =
      bounds_.rate > 0 && successes >= keeping_pace * bounds_.rate * seconds_in(now - round_.step_began);
  if (bounds_.cap == 0 || keeps_pace) {
    bounds_.rate *= 1 + share;
  } else {
    bounds_.cap += std::ceil(bounds_.cap * share);
  }
}

bool pacer::is_obsolete() const noexcept { return round_.steps >= steps_to_freedom; }

void pacer::note_refusal(const refusal& heard) {
  const std::int64_t number = heard.refused.number;
  history_.note_refusal(number, heard.at);
  plan_.reset();
  refusals_owed_ = std::min(refusals_owed_ + 1, most_refusals_owed);

  if (number >= round_.first_number) {
    const bool stays_shut = is_still_shut(number);
    if (!stays_shut) {
      signal_ = {.ended = round_, .in_force = bounds_, .believed = belief_, .pause_before = signal_.pause()};
      blame(heard);
    }
    round_ = {.first_number = history_.next_number(),
              .trial_after_pause = stays_shut || !heard.stated ? 1 : 0};
    next_call_ = instant::min();
    if (stays_shut && !heard.stated) wait_longer(heard);
  } else if (round_.calls != 0) {
    return;  // A straggler, which is old news.
  } else if (number < signal_.first.refused.number && number >= signal_.ended.first_number) {
    blame(heard);  // Answers may come out of order.
  }
  signal_.resumes = std::max({signal_.resumes, next_call_, after(heard.at, heard.pause)});
}

// Whether a refusal only continues the last signal. After an idle spell it is news again.
bool pacer::is_still_shut(std::int64_t refused) const noexcept {
  const double idle = seconds_in(round_.began - signal_.resumes);
  return refused == round_.first_number && round_.calls != 0 && idle <= long_while();
}

void pacer::wait_longer(const refusal& heard) noexcept {
  const double waited = seconds_in(heard.at - signal_.called_at);
  const double wait = std::max(wait_growth * waited, (wait_repeated * signal_.pause_before) - waited);
  next_call_ = after(heard.at, ticks_in(std::min(wait, longest_own_wait)));
}

void pacer::blame(const refusal& heard) noexcept {
  signal_.first = heard;
  signal_.called_at = history_.time_of(heard.refused.number);
}

}  // namespace weir::detail
