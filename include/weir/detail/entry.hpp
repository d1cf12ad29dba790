#pragma once

#include <cstdint>
#include <map>

#include <weir/detail/list.hpp>
#include <weir/detail/units.hpp>

namespace weir::detail {

struct key_state;

enum class phase : std::uint8_t {
  outside,        // Not yet added, or gone.
  awaiting_room,  // Waits for room in the backlog.
  waiting,        // Waits for a slot.
  backing_off,    // Waits for the time of its retry.
  granted,        // Holds a slot, and has not been called.
  running,
};

/// A task as the scheduler sees it. Its owner sets `priority` and `weight` before adding it; the rest is
/// the scheduler's. Every waiting task pays for each byte here.
struct entry : link<entry> {
  using timers = std::multimap<instant, entry*>;

  /// Its place in the order of arrival and, once it runs, among the calls of its key, or of the queue.
  std::int64_t order = 0;
  key_state* key = nullptr;
  /// The end of its back-off or of its timeout, if `has_timer`.
  timers::iterator timer{};
  int priority = 0;
  std::int32_t weight = 1;
  std::uint32_t retries = 0;
  std::uint32_t throttles = 0;
  /// How many calls were under way when it was called, itself included. Saturates.
  std::uint16_t calls_at_once = 0;
  phase state = phase::outside;
  bool has_timer : 1 = false;
  /// It was throttled, and stands ahead of the others of its priority.
  bool sent_back : 1 = false;
  /// It holds an allowance of the rates that its call has not yet spent.
  bool has_reservation : 1 = false;
  /// Scratch space of the search for deadlocks.
  bool maybe_stuck : 1 = false;
};

}  // namespace weir::detail
