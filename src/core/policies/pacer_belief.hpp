#pragma once

#include <vector>

#include "core/policies/pacer_history.hpp"
#include "core/policies/pacer_meters.hpp"
#include "core/policies/pacer_theory.hpp"

namespace weir::detail {

/// How likely it is that the other side has each of the meters, and that it has a cap on calls at once.
///
/// This is Bayes' rule, a signal at a time. The other side may have a meter, a cap, both or neither, and a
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

  [[nodiscard]] double chance_of_meter() const noexcept { return 1 - no_meter_; }
  /// Whether refusals come at random, so that slowing down would not help.
  [[nodiscard]] bool is_noise() const noexcept { return noise_.odds > 1; }
  [[nodiscard]] const theory& cap() const noexcept { return cap_; }
  [[nodiscard]] const suspicion& cap_to_blame() const noexcept { return cap_to_blame_; }

  /// The rate that is expected to lose least, or 0. Rates up to `survived` are doubted.
  [[nodiscard]] double best_rate(double survived, const stakes& risked) const;

 private:
  struct metered {
    const meter* counted_by;
    theory held;
  };

  struct noise {
    double odds = 0;  // Against all else.
    double calls_between = 0;
    double stated_wait = 0;
  };

  void weigh_noise(const evidence& seen, double likelihood_otherwise) noexcept;
  void allow_for_lifting() noexcept;
  [[nodiscard]] std::vector<account> ask_meters(const evidence& seen, double clock) const;
  /// Returns the signal's likelihood.
  double revise_meters(const std::vector<account>& accounts, const alternative& otherwise);

  std::vector<metered> meters_;  // Those still worth keeping, in the order of `all_meters`.
  double no_meter_ = 1;
  theory cap_;
  noise noise_;

  suspicion cap_to_blame_;
  double fluke_to_blame_ = 0;
  double last_pace_ = 0;
};

}  // namespace weir::detail
