#pragma once

#include <vector>

#include "scheduler/pacer_history.hpp"
#include "scheduler/pacer_meters.hpp"

namespace weir::detail {

/// How likely each explanation of the refusals is: one of the meters, a cap on calls at once, or a fluke.
///
/// This is Bayes' rule, a signal at a time. An explanation gains if the refused call's load was higher than
/// any accepted in its round, if it foretells when calls were taken again, and if the limit that it needs
/// is the one that it needed before. Each also has a small chance of having only just become true, which
/// is how a changed limit is followed.
class belief {
 public:
  /// `clock` is the time of the refused call, in seconds from any fixed moment.
  void learn(const evidence& seen, double clock);

  [[nodiscard]] double chance_of_cap() const noexcept { return cap_.chance; }
  [[nodiscard]] double cap() const noexcept;

  /// The rate that is expected to lose least, if the limit is no cap. Rates below `survived` are doubted.
  [[nodiscard]] double best_rate(double survived) const;

 private:
  struct theory {
    double chance = 0;
    double limit = 0;  // 0 until it has explained a signal.
    double error = 0;
    bool has_penalty = false;  // Whether the other side stays shut for longer than the limit needs.
  };

  static void weigh(theory& held, const reading& loads, double prior, const meter& counted_by) noexcept;
  void weigh_cap(const evidence& seen, double prior) noexcept;
  void normalise() noexcept;

  std::vector<theory> theories_;  // One for each meter.
  theory cap_;
  theory fluke_;  // Its limit is a rate.
};

}  // namespace weir::detail
