#pragma once

#include <optional>
#include <string>

#include <weir/detail/units.hpp>

namespace weir {

/// What the other side says is left of one of its quotas, after the call that got the reply.
struct quota {
  /// Less than zero counts as zero.
  detail::integer remaining = 0;
  /// From now until the quota is whole again.
  std::optional<detail::duration> reset{};
  /// The whole quota.
  std::optional<detail::integer> limit{};
  /// Whether it grows steadily and is full at `reset`. Otherwise it comes back whole then.
  bool refills = false;
  /// Whether it counts cost, not calls.
  bool of_cost = false;
  /// Tells apart several quotas of one service.
  std::string name{};
};

}  // namespace weir
