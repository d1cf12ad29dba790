#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <weir/detail/entry.hpp>

namespace weir::detail {

/// What the running attempt has put in the logs of the cost rates.
struct cost_charge {
  instant called_at{};
  std::int64_t at_call = 0;  // At most the estimate.
  instant corrected_at{};
  std::int64_t excess = 0;  // Over the estimate. It counts from when it became known.
};

/// What the throttle policy remembers of one task.
struct refusal_record {
  std::uint32_t count = 0;
  /// Refusals in a row while other tasks were served.
  std::uint32_t strikes = 0;
  std::uint32_t served_during_strikes = 0;
  /// Those of its refusals that the pacer has heard.
  std::uint32_t taught = 0;
  // The limiter's counts at its last refusal.
  std::int64_t calls = 0;
  std::int64_t served = 0;
  std::int64_t refusals = 0;
};

/// What only some entries need. It is made on demand.
struct entry_extras {
  std::string name;
  std::int64_t cost = 1;
  ticks timeout{};             // Zero for the queue's own.
  instant start_by = never;    // From `max_wait`, until its first call.
  std::uint32_t attempts = 0;  // Those that have ended without settling it.
  std::uint32_t retries = 0;
  bool has_met_outage = false;
  cost_charge charge;
  refusal_record refusals;
  /// For its `start_by`, its timeout or its retry, whichever applies in its phase.
  std::optional<std::multimap<instant, entry*>::iterator> timer;
};

inline entry_extras& extras_of(entry& task) {
  if (!task.extras) task.extras.reset(new entry_extras);
  return *task.extras;
}

inline std::string_view name_of(const entry& task) noexcept {
  return task.extras ? task.extras->name : std::string_view{};
}

/// The estimate for each of its calls.
inline std::int64_t cost_of(const entry& task) noexcept { return task.extras ? task.extras->cost : 1; }

/// The number of the attempt that is running, or is to come, from 1.
inline std::uint32_t attempt_number(const entry& task) noexcept {
  return task.extras ? task.extras->attempts + 1 : 1;
}

}  // namespace weir::detail
