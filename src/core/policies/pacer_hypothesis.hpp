#pragma once

// How well one limit explains one signal. It does so if the refused call's load was higher than any that was
// accepted in the round, if calls were taken again when the load had fallen, and if the limit that this
// needs is the one that it needed before.

#include "core/policies/pacer_history.hpp"
#include "core/policies/pacer_models.hpp"

namespace weir::detail {

/// That the other side has a certain model, or a cap, with a certain limit.
struct hypothesis {
  double chance = 0;
  double limit = 0;
  double error = 0;
  bool has_penalty = false;  // Whether the other side stays shut for longer than the limit needs.
};

/// The chances that something other than a hypothesis causes a signal, and that it lets the round's calls
/// pass.
struct alternative {
  double refuses;
  double stands;
};

/// What a hypothesis makes of a signal. Its chances are those of the hypothesis and the evidence together.
struct explanation {
  hypothesis refusing;  // If it caused the refusal.
  hypothesis standing;  // If it only let the round's calls pass.

  /// The likelier of the two, with the chance of both.
  [[nodiscard]] hypothesis revised(const alternative& otherwise) const noexcept;
};

// `novelty` is the chance that there is a limit that no hypothesis holds yet.
[[nodiscard]] explanation explain_by_model(const limit_model& counted_by, const hypothesis& held,
                                           double novelty, const evidence& seen, double clock) noexcept;
[[nodiscard]] explanation explain_by_cap(const hypothesis& held, double novelty,
                                         const evidence& seen) noexcept;

/// The chance that the other side opens just when it did, for no reason that we know.
[[nodiscard]] double chance_of_wait(const evidence& seen) noexcept;

}  // namespace weir::detail
