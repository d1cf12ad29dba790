#include "core/policies/pacer_hypothesis.hpp"

#include <algorithm>
#include <cmath>

namespace weir::detail {
namespace {

// The chances that a limit changes between two signals, and that it fell at the very call that was refused.
constexpr double new_limit_chance = 0.05;
constexpr double fall_chance = 0.003;

// The chances that a model lets through far more than its limit, and that a window's count is a little off.
constexpr double exceeded_chance = 0.01;
constexpr double miscount_chance = 0.05;

// The chances that the other side opens later than it says, and later than its limit needs.
constexpr double late_chance = 0.1;
constexpr double penalty_chance = 0.15;
constexpr double repeated_penalty_chance = 0.7;
constexpr double usual_wait = 1;

// How common a cap is, beside the models' priors.
constexpr double cap_share = 0.2;
// A call leaves the other side before we hear of it, so a cap may seem to let one more through.
constexpr double loose_cap_chance = 0.05;
// A cap's stated wait is often made up, since nobody knows when a call will end.
constexpr double made_up_wait_chance = 0.01;

double width(double low, double high) noexcept { return std::max(high - low, 0.0); }

// The chance of finding a limit that is `distance` from the true one.
double agreement(double distance, double error) noexcept {
  constexpr double root_of_two_pi = 2.5066;
  return std::exp(-0.5 * std::pow(distance / error, 2)) / std::max(root_of_two_pi * error, 1.0);
}

// Delays on the way move calls across a window's edge and past each other.
double chance_of_miscount(const reading& loads, const evidence& seen) noexcept {
  const double chance =
      miscount_chance * std::exp(-width(loads.shut_until, loads.most_accepted) / loads.error);
  const bool may_be_overtaken =
      seen.seen_open_by < seen.refusal_took && seen.said_open_by == seen.seen_open_by;
  if (loads.said_open_by < loads.refused || may_be_overtaken) return chance;
  return loads.seen_open_by < loads.refused ? late_chance * chance : 0;
}

// The wider the range of limits that would have given what we saw, the likelier that was.
hypothesis fit(const limit_model& counted_by, const reading& loads, bool had_penalty,
               const evidence& seen) noexcept {
  const double least = std::max(loads.most_accepted, loads.seen_open_by);
  double on_time = width(std::max(least, loads.said_open_by), loads.shut_until) +
                   (late_chance * width(least, loads.shut_until));
  if (counted_by.is != limit_model::kind::token_bucket) {
    on_time = std::max(on_time, chance_of_miscount(loads, seen));
  }
  const double penalty =
      had_penalty ? repeated_penalty_chance : penalty_chance * std::sqrt(chance_of_wait(seen));
  const double penalised = penalty * width(least, loads.refused);
  // A load that was refused is above the limit, even if a miscount let it through before.
  const double limit = least < loads.refused ? (least + loads.refused) / 2 : loads.refused - 0.5;
  return {std::max(on_time, penalised), std::max(limit, 1.0), loads.error, penalised > on_time};
}

// A limit that has just fallen shows only in when calls are taken again.
hypothesis fit_fallen(const reading& loads) noexcept {
  if (loads.said_open_by <= 1) return {.limit = 1};
  return {fall_chance * width(loads.said_open_by, loads.shut_until),
          (loads.said_open_by + loads.shut_until) / 2, loads.error};
}

// A place comes free when a call ends, though we may hear of that as late as we do of a refusal.
double chance_of_wait_under_cap(const evidence& seen) noexcept {
  const double unexplained = std::max(chance_of_wait(seen), made_up_wait_chance);
  if (seen.first_end < seen.shut_until) return unexplained;
  if (seen.first_end <= seen.said_open_by) return 1;
  if (seen.first_end > seen.said_open_by + seen.refusal_took) return unexplained;
  return std::clamp(width(seen.shut_until, seen.said_open_by) / seen.refusal_took, unexplained, 1.0);
}

}  // namespace

double chance_of_wait(const evidence& seen) noexcept {
  const auto still_shut = [](double time) { return usual_wait / (usual_wait + time); };
  return std::max(still_shut(seen.shut_until) - still_shut(seen.said_open_by), 1e-9);
}

hypothesis explanation::revised(const alternative& otherwise) const noexcept {
  const double to_blame = refusing.chance * otherwise.stands;
  const double stood_by = standing.chance * otherwise.refuses;
  hypothesis likelier = to_blame > stood_by ? refusing : standing;
  likelier.chance = to_blame + stood_by;
  return likelier;
}

explanation explain_by_model(const limit_model& counted_by, const hypothesis& held, double novelty,
                             const evidence& seen, double clock) noexcept {
  const reading loads = counted_by.read(seen, clock);
  const double error = std::hypot(held.error, loads.error);
  const double is_new = (novelty * counted_by.prior) + (new_limit_chance * held.chance);

  explanation told{fit(counted_by, loads, held.has_penalty, seen), held};
  const double is_same = held.chance * agreement(told.refusing.limit - held.limit, error);
  told.refusing.chance *= is_same + (is_new * counted_by.chance_of(told.refusing.limit));

  hypothesis fallen = fit_fallen(loads);
  fallen.chance *= is_new * counted_by.chance_of(fallen.limit);
  if (fallen.chance > told.refusing.chance) told.refusing = fallen;

  if (loads.most_accepted > held.limit + (2 * error)) told.standing.chance *= exceeded_chance;
  return told;
}

explanation explain_by_cap(const hypothesis& held, double novelty, const evidence& seen) noexcept {
  const auto lets_round_pass = [&](double cap) {
    return std::pow(loose_cap_chance, width(cap, seen.most_at_once));
  };
  explanation told{{}, held};
  told.standing.chance *= lets_round_pass(held.limit);
  const double beside = seen.at_once - 1;
  if (beside < 1) return told;

  const double chance_of_cap = 1 / (3 * beside);  // Log-uniform, up to 20 or so.
  const double is_new =
      ((novelty * cap_share) + (new_limit_chance * held.chance)) * chance_of_cap * lets_round_pass(beside);
  const double is_same = beside >= held.limit ? told.standing.chance : 0;
  told.refusing.chance = (is_new + is_same) * chance_of_wait_under_cap(seen);
  told.refusing.limit = is_new >= is_same || seen.most_at_once == beside ? beside : held.limit;
  return told;
}

}  // namespace weir::detail
