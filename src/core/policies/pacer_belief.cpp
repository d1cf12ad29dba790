#include "core/policies/pacer_belief.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace weir::detail {
namespace {

// The chances, at each signal, that the other side counts in a new way, that a limit has gone, that there is
// a limit of a kind not met so far, and that no limit is behind the refusal.
constexpr double new_model_chance = 0.005;
constexpr double lifted_chance = 0.03;
constexpr double further_limit_chance = 0.05;
constexpr double fluke_chance = 0.000002;

// The odds on noise stay within reach of a few signals, either way.
constexpr double least_noise_odds = 1e-4;
constexpr double most_noise_odds = 1000;
constexpr double noise_learning = 0.3;

constexpr double worth_keeping = 1e-6;
constexpr double worth_choosing = 1e-4;

// Losses are shares of a run's time. Too slow a rate loses its shortfall, and too fast a one loses these.
constexpr double signal_loss = 0.04;
constexpr double overshoot_loss = 0.15;
constexpr double loss_per_paused_call = 0.001;
constexpr double loss_per_refusal = 0.03;
constexpr double most_paused_calls = 300;
constexpr double most_refusals_in_burst = 20;

// The chance that a rate above the limit goes unrefused for a while, as a bucket's reserve allows.
constexpr double survivor_doubt = 0.1;

double loss_at(double rate, double allowed, const belief::stakes& risked) noexcept {
  if (rate <= allowed) return 1 - (rate / allowed);
  const double excess = 1 - (allowed / rate);
  const double paused_calls = std::min(allowed * risked.pause, most_paused_calls);
  const double refusals = excess * std::min(rate * risked.refusal_took, most_refusals_in_burst);
  return signal_loss + (overshoot_loss * excess) + (loss_per_paused_call * paused_calls) +
         (loss_per_refusal * refusals);
}

}  // namespace

void belief::learn(const evidence& seen, double clock) {
  if (seen.accepted_in_round() == 0) {
    // This measures no limit, but a run of refusals is no noise either.
    if (seen.further_refusals > 0) noise_ = {};
    return;
  }
  allow_for_lifting();
  const std::vector<explanation> by_models = ask_models(seen, clock);
  const explanation by_cap =
      explain_by_cap(cap_, new_model_chance + (further_limit_chance * no_model_), seen);
  const double by_fluke = fluke_chance * chance_of_wait(seen);

  // To a model, the alternative is the cap or a fluke, and to the cap it is any model or a fluke.
  alternative cap{.refuses = by_cap.refusing.chance, .stands = by_cap.standing.chance + (1 - cap_.chance)};
  alternative any_model{.refuses = 0, .stands = no_model_};
  for (const explanation& told : by_models) {
    any_model.refuses += told.refusing.chance;
    any_model.stands += told.standing.chance;
  }
  cap.refuses += by_fluke * cap.stands;
  any_model.refuses += by_fluke * any_model.stands;

  const double likelihood = revise_models(by_models, cap);
  cap_ = by_cap.revised(any_model);
  cap_.chance = std::min(cap_.chance / likelihood, 1.0);
  cap_to_blame_ = {by_cap.refusing.chance * any_model.stands / likelihood, by_cap.refusing.limit};
  fluke_to_blame_ = by_fluke * cap.stands * any_model.stands / likelihood;
  last_pace_ = seen.last_pace();
  weigh_noise(seen, likelihood);
}

// Noise refuses each call with the same chance, and states the same wait.
void belief::weigh_noise(const evidence& seen, double likelihood_otherwise) noexcept {
  const double calls = seen.accepted_in_round();
  const bool is_first = noise_.odds == 0;
  if (is_first) noise_ = {.odds = least_noise_odds, .calls_between = calls, .stated_wait = seen.stated_wait};
  noise_.calls_between += noise_learning * (calls - noise_.calls_between);
  const double refusal_chance = 1 / (1 + noise_.calls_between);
  double likelihood =
      std::pow(1 - refusal_chance, calls) * std::pow(refusal_chance, 1 + seen.further_refusals);
  if (std::exchange(noise_.stated_wait, seen.stated_wait) != seen.stated_wait) {
    likelihood *= chance_of_wait(seen);
  }
  if (!is_first) {
    noise_.odds =
        std::clamp(noise_.odds * likelihood / likelihood_otherwise, least_noise_odds, most_noise_odds);
  }
}

void belief::allow_for_lifting() noexcept {
  cap_.chance *= 1 - lifted_chance;
  for (weighed_model& kept : models_) kept.held.chance *= 1 - lifted_chance;
  no_model_ += lifted_chance * chance_of_model();
}

std::vector<explanation> belief::ask_models(const evidence& seen, double clock) const {
  const double novelty = new_model_chance + (further_limit_chance * no_model_);
  std::vector<explanation> explanations;
  auto kept = models_.begin();
  for (const limit_model& counted_by : all_models()) {
    const bool was_kept = kept != models_.end() && kept->counted_by == &counted_by;
    explanations.push_back(
        explain_by_model(counted_by, was_kept ? (kept++)->held : hypothesis{}, novelty, seen, clock));
  }
  return explanations;
}

double belief::revise_models(const std::vector<explanation>& explanations, const alternative& otherwise) {
  no_model_ *= otherwise.refuses;
  double likelihood = no_model_;
  for (const explanation& told : explanations) likelihood += told.revised(otherwise).chance;
  no_model_ /= likelihood;

  models_.clear();
  for (std::size_t index = 0; index < explanations.size(); ++index) {
    hypothesis held = explanations[index].revised(otherwise);
    held.chance /= likelihood;
    if (held.chance > worth_keeping) models_.push_back({&all_models()[index], held});
  }
  return likelihood;
}

double belief::best_rate(double survived, const stakes& risked) const {
  struct option {
    double rate;
    double chance;
  };
  std::vector<option> options;
  const auto consider = [&](double rate, double chance) {
    if (rate > 0 && chance > worth_choosing) {
      options.push_back({rate, chance * (rate <= survived ? survivor_doubt : 1)});
    }
  };
  consider(last_pace_, fluke_to_blame_);
  for (const auto& [counted_by, held] : models_) consider(counted_by->rate_under(held.limit), held.chance);

  const auto expected_loss = [&](const option& chosen) {
    double loss = 0;
    for (const option& truth : options) loss += truth.chance * loss_at(chosen.rate, truth.rate, risked);
    return loss;
  };
  return options.empty() ? 0 : std::ranges::min(options, {}, expected_loss).rate;
}

}  // namespace weir::detail
