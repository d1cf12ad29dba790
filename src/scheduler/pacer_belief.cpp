#include "scheduler/pacer_belief.hpp"

#include <algorithm>
#include <cmath>

namespace weir::detail {
namespace {

// The chances, at each signal, that the other side counts in a new way, and that it has a new limit.
constexpr double new_meter_chance = 0.01;
constexpr double new_limit_chance = 0.05;

// The chance of a refusal that the limit does not explain.
constexpr double fluke_chance = 0.0002;
constexpr double fluke_share = 0.3;

// The chances that the other side opens later than it says, and later than its limit needs.
constexpr double late_chance = 0.1;
constexpr double penalty_chance = 0.05;
constexpr double repeated_penalty_chance = 0.7;

constexpr double cap_share = 0.2;
// A call may leave the other side before we hear of it, so a cap can refuse as many as it has accepted.
constexpr double loose_cap_chance = 0.01;
constexpr double usual_call_seconds = 0.5;

// Too slow a rate loses its shortfall. Too fast a one loses a signal, and more the further it overshoots.
constexpr double signal_loss = 0.12;
constexpr double overshoot_loss = 0.3;
constexpr double survivor_doubt = 0.1;
constexpr double negligible_chance = 0.0001;

double width(double low, double high) noexcept { return std::max(high - low, 0.0); }

// The chance of finding a limit that is `distance` from the true one.
double agreement(double distance, double error) noexcept {
  return std::exp(-0.5 * std::pow(distance / error, 2)) / std::max(2.5 * error, 1.0);
}

double loss_at(double rate, double allowed) noexcept {
  return rate <= allowed ? 1 - (rate / allowed) : signal_loss + (overshoot_loss * (1 - (allowed / rate)));
}

}  // namespace

void belief::learn(const evidence& seen, double clock) {
  const std::span<const meter> meters = all_meters();
  const double novelty = theories_.empty() ? 1 : new_meter_chance;
  theories_.resize(meters.size());
  for (std::size_t index = 0; index < meters.size(); ++index) {
    const meter& counted_by = meters[index];
    weigh(theories_[index], counted_by.read(seen, clock), novelty * counted_by.prior, counted_by);
  }
  weigh_cap(seen, novelty * cap_share);
  fluke_ = {.chance = (fluke_.chance + (novelty * fluke_share)) * fluke_chance, .limit = seen.last_pace()};
  normalise();
}

void belief::weigh(theory& held, const reading& loads, double prior, const meter& counted_by) noexcept {
  // The wider the range of limits that would have given what we saw, the likelier it was.
  const double low = std::max(loads.most_accepted, loads.seen_open_by);
  const double as_said = width(std::max(low, loads.said_open_by), loads.shut_until);
  const double on_time = as_said + (late_chance * width(low, loads.shut_until));
  const double penalised =
      (held.has_penalty ? repeated_penalty_chance : penalty_chance) * width(low, loads.refused);

  const double limit = std::max((low + loads.refused) / 2, 1.0);
  const double is_same = held.chance * agreement(limit - held.limit, std::hypot(held.error, loads.error));
  const double is_new = (prior + (held.chance * new_limit_chance)) * counted_by.chance_of(limit);
  const double explained = (is_same + is_new) * std::max(on_time, penalised);
  const double unexplained = held.chance * fluke_chance;
  if (explained > unexplained)
    held = {.limit = limit, .error = loads.error, .has_penalty = penalised > on_time};
  held.chance = explained + unexplained;
}

void belief::weigh_cap(const evidence& seen, double prior) noexcept {
  const double limit = seen.at_once - 1;
  double fit = seen.most_at_once == limit ? 1 : (seen.most_at_once == seen.at_once ? loose_cap_chance : 0);
  if (limit < 1) fit = 0;
  // A place comes free when a call ends, which is soon as a rule.
  const auto still_full = [](double time) { return std::exp(-time / usual_call_seconds); };
  const double on_time = still_full(seen.shut_until) - still_full(seen.said_open_by);
  const double penalised = cap_.has_penalty ? repeated_penalty_chance : penalty_chance;

  const double is_same = limit == cap_.limit ? cap_.chance : 0;
  const double is_new = (prior + (cap_.chance * new_limit_chance)) / (3 * std::max(limit, 1.0));
  const double explained = (is_same + is_new) * fit * std::max(on_time, penalised);
  const double unexplained = cap_.chance * fluke_chance;
  if (explained > unexplained) cap_ = {.limit = limit, .has_penalty = penalised > on_time};
  cap_.chance = explained + unexplained;
}

void belief::normalise() noexcept {
  double total = cap_.chance + fluke_.chance;
  for (const theory& held : theories_) total += held.chance;
  for (theory& held : theories_) held.chance /= total;
  cap_.chance /= total;
  fluke_.chance /= total;
}

double belief::cap() const noexcept { return cap_.limit; }

double belief::best_rate(double survived) const {
  struct option {
    double rate;
    double chance;
  };
  std::vector<option> options;
  const auto consider = [&](double rate, double chance) {
    if (rate > 0 && chance > negligible_chance)
      options.push_back({rate, rate < survived ? chance * survivor_doubt : chance});
  };
  consider(fluke_.limit, fluke_.chance);
  for (std::size_t index = 0; index < theories_.size(); ++index) {
    consider(all_meters()[index].rate_under(theories_[index].limit), theories_[index].chance);
  }
  const auto expected_loss = [&](const option& chosen) {
    double loss = 0;
    for (const option& truth : options) loss += truth.chance * loss_at(chosen.rate, truth.rate);
    return loss;
  };
  return options.empty() ? 0 : std::ranges::min(options, {}, expected_loss).rate;
}

}  // namespace weir::detail
