#pragma once

// The ways in which the other side may count calls. A model turns the calls so far into a load, and a
// service that uses the model refuses a call that would take the load past its limit.

#include <cstdint>
#include <span>

#include "core/policies/pacer_history.hpp"

namespace weir::detail {

/// A model's loads around a refusal. Each includes the call that is being judged.
struct reading {
  double most_accepted = 0;
  double refused = 0;
  // What a call would have met at the times of the same names in `evidence`.
  double shut_until = 0;
  double said_open_by = 0;
  double seen_open_by = 0;
  /// How far off the loads may be, since a model also stands for those that are nearly like it.
  double error = 0;
};

struct limit_model {
  enum class kind : std::uint8_t { sliding_window, fixed_window, token_bucket };

  kind is;
  double period;  // In seconds: a window's length, or the time that a token takes to come.
  double phase;   // Of a fixed window's edges, as a share of its length.
  double prior;   // How common it is.

  /// `clock` is the time of the refused call, in seconds from any fixed moment. The round has an accepted
  /// call.
  [[nodiscard]] reading read(const evidence& seen, double clock) const noexcept;

  /// The calls a second that the model lets through in the long run.
  [[nodiscard]] double rate_under(double limit) const noexcept;

  /// How common that limit is, among services that use the model.
  [[nodiscard]] double chance_of(double limit) const noexcept;
};

[[nodiscard]] std::span<const limit_model> all_models();

}  // namespace weir::detail
