#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <weir/detail/entry.hpp>

namespace weir::detail {

/// What only some entries need. It is made on demand.
struct entry_extras {
  std::string name;
  std::int64_t cost = 1;
  ticks timeout{};             // Zero for the queue's own.
  std::uint32_t attempts = 0;  // Those that have ended without settling it.
  std::uint32_t retries = 0;
  std::uint32_t throttles = 0;
  std::optional<std::multimap<instant, entry*>::iterator> timer;
};

inline entry_extras& extras_of(entry& task) {
  if (!task.extras) task.extras.reset(new entry_extras);
  return *task.extras;
}

inline std::string_view name_of(const entry& task) noexcept {
  return task.extras ? task.extras->name : std::string_view{};
}

/// The estimate, or what the running attempt has set in its place.
inline std::int64_t cost_of(const entry& task) noexcept { return task.extras ? task.extras->cost : 1; }

/// The number of the attempt that is running, or is to come, from 1.
inline std::uint32_t attempt_number(const entry& task) noexcept {
  return task.extras ? task.extras->attempts + 1 : 1;
}

}  // namespace weir::detail
