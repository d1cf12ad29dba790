#pragma once

#include <vector>

#include "core/policies/pacer_history.hpp"
#include "core/policies/pacer_hypothesis.hpp"
#include "core/policies/pacer_models.hpp"

namespace weir::detail {

/// How likely it is that the other side has each of the models, and that it has a cap on calls at once.
///
/// This is Bayes' rule, a signal at a time. The other side may have a model, a cap, both or neither, and a
/// signal is the doing of one of them or else a fluke. Any limit has a small chance of having only just come,
/// changed or gone, which is how a change is followed.
class belief {
 public:
  /// What another signal would cost, in seconds.
  struct stakes {
    double pause;
    double refusal_took;
  };

  /// Whether the last signal was a cap's doing.
  struct suspicion {
    double chance = 0;
    double cap = 0;
  };

  /// `clock` is the time of the refused call, in seconds from any fixed moment.
  void learn(const evidence& seen, double clock);

  [[nodiscard]] double chance_of_model() const noexcept { return 1 - no_model_; }
  /// Whether refusals come at random, so that slowing down would not help.
  [[nodiscard]] bool is_noise() const noexcept { return noise_.odds > 1; }
  [[nodiscard]] const hypothesis& cap() const noexcept { return cap_; }
  [[nodiscard]] const suspicion& cap_to_blame() const noexcept { return cap_to_blame_; }

  /// The rate that is expected to lose least, or 0. Rates up to `survived` are doubted.
  [[nodiscard]] double best_rate(double survived, const stakes& risked) const;

 private:
  struct weighed_model {
    const limit_model* counted_by;
    hypothesis held;
  };

  struct noise {
    double odds = 0;  // Against all else.
    double calls_between = 0;
    double stated_wait = 0;
  };

  void weigh_noise(const evidence& seen, double likelihood_otherwise) noexcept;
  void allow_for_lifting() noexcept;
  [[nodiscard]] std::vector<explanation> ask_models(const evidence& seen, double clock) const;
  /// Returns the signal's likelihood.
  double revise_models(const std::vector<explanation>& explanations, const alternative& otherwise);

  std::vector<weighed_model> models_;  // Those still worth keeping, in the order of `all_models`.
  double no_model_ = 1;
  hypothesis cap_;
  noise noise_;

  suspicion cap_to_blame_;
  double fluke_to_blame_ = 0;
  double last_pace_ = 0;
};

}  // namespace weir::detail
