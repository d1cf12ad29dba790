#pragma once

#include <cstdint>
#include <memory>

#include <weir/detail/list.hpp>
#include <weir/detail/units.hpp>

namespace weir::detail {

struct entry_extras;
struct key_state;

struct delete_extras {
  void operator()(entry_extras* extras) const noexcept;
};

enum class phase : std::uint8_t {
  outside,        // Not yet added, or gone.
  awaiting_room,  // Waits for room in the backlog.
  waiting,        // Waits for a slot.
  backing_off,    // Waits for the time of its retry.
  granted,        // Holds a slot, and has not begun.
  running,
};

/// A task as the scheduler sees it. Only the scheduler writes to it. Every waiting task pays for each byte
/// here, so what few tasks need is in `extras`.
struct entry : link<entry> {
  /// Makes an entry that is `outside` as good as new.
  void renew() noexcept {
    extras.reset();
    goes_first = false;
    yields = false;
  }

  /// Its place in the order of arrival. Once it is called, its number among the calls of its key, or of the
  /// queue if it has no key.
  std::int64_t order = 0;
  key_state* key = nullptr;
  std::unique_ptr<entry_extras, delete_extras> extras;
  int priority = 0;
  std::int32_t weight = 1;
  /// How many calls were under way when it was called, itself included. Saturates.
  std::uint16_t calls_at_once = 0;
  phase state = phase::outside;
  /// It was sent back, and stands ahead of the others of its priority.
  bool goes_first : 1 = false;
  /// It was sent back, but lets the others of its key be called first.
  bool yields : 1 = false;
  /// It awaits room under `per_key_max_pending`, and not yet under `max_pending`.
  bool awaits_its_key : 1 = false;
  /// It holds a slot, and its call has not been recorded.
  bool has_reservation : 1 = false;
  /// Scratch space of the search for deadlocks.
  bool maybe_stuck : 1 = false;
};

}  // namespace weir::detail
