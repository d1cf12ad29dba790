#pragma once

// How well one limit explains one signal. It does so if the refused call's load was higher than any that was
// accepted in the round, if calls were taken again when the load had fallen, and if the limit that this
// needs is the one that it needed before.

#include "core/policies/pacer_history.hpp"
#include "core/policies/pacer_meters.hpp"

namespace weir::detail {

/// That the other side has a certain meter, or a cap, with a certain limit.
struct theory {
  double chance = 0;
  double limit = 0;
  double error = 0;
  bool has_penalty = false;  // Whether the other side stays shut for longer than the limit needs.
};

/// The chances that something other than a theory causes a signal, and that it lets the round's calls pass.
struct alternative {
  double refuses;
  double stands;
};

/// What a theory makes of a signal. Its chances are those of the theory and the evidence together.
struct account {
  theory refusing;  // If it caused the refusal.
  theory standing;  // If it only let the round's calls pass.

  /// The likelier of the two, with the chance of both.
  [[nodiscard]] theory revised(const alternative& otherwise) const noexcept;
};

// `novelty` is the chance that there is a limit that no theory holds yet.
[[nodiscard]] account explain_by_meter(const meter& counted_by, const theory& held, double novelty,
                                       const evidence& seen, double clock) noexcept;
[[nodiscard]] account explain_by_cap(const theory& held, double novelty, const evidence& seen) noexcept;

/// The chance that the other side opens just when it did, for no reason that we know.
[[nodiscard]] double chance_of_wait(const evidence& seen) noexcept;

}  // namespace weir::detail
