// Finds children that can never start because waiting parents hold what they need.
//
// Suppose every waiting parent is stuck, and every other task ends. Unmark each parent whose child could
// then go on, which frees its weight for the others, until no more can be unmarked. Those left are stuck
// whatever happens, so there is no false alarm. The cost is in the number of waiting parents, never in
// the backlog: only the front of a wait queue is examined, and an obstacle further back is found when it gets
// there.

#include <algorithm>
#include <ranges>

#include "core/scheduler.hpp"

namespace weir::detail {
namespace {

void mark_stuck(entry& parent, bool stuck, std::int64_t& stuck_weight) noexcept {
  if (parent.maybe_stuck == stuck) return;
  parent.maybe_stuck = stuck;
  const std::int64_t change = stuck ? parent.weight : -parent.weight;
  stuck_weight += change;
  if (parent.key != nullptr) parent.key->stuck_weight += change;
}

}  // namespace

void scheduler::note_nested_wait(const entry& parent, bool begins) {
  queue_limiter_.count_nested_waits(begins ? 1 : -1);
  if (parent.key != nullptr) parent.key->limits.count_nested_waits(begins ? 1 : -1);
  refile(parent.key);
}

entry* scheduler::find_deadlock(std::span<const nested_wait> waits) const {
  std::int64_t stuck_weight = 0;
  for (const nested_wait& wait : waits) {
    mark_stuck(*wait.parent, wait.child != nullptr && wait.needs_child, stuck_weight);
  }

  // Latest first, since a chain of waits unwinds from its end.
  for (bool has_unmarked = true; has_unmarked;) {
    has_unmarked = false;
    for (const nested_wait& wait : std::views::reverse(waits)) {
      if (!wait.parent->maybe_stuck || is_stuck(*wait.child, stuck_weight)) continue;
      mark_stuck(*wait.parent, false, stuck_weight);
      has_unmarked = true;
    }
  }

  const bool standstill = is_standstill(waits);
  entry* victim = nullptr;
  for (const nested_wait& wait : waits) {
    if ((standstill || wait.parent->maybe_stuck) && wait.child->state != phase::running) victim = wait.child;
    mark_stuck(*wait.parent, false, stuck_weight);
  }
  return victim;
}

bool scheduler::is_stuck(const entry& child, std::int64_t stuck_weight) const noexcept {
  if (child.state == phase::running) return child.maybe_stuck;
  if (child.state != phase::waiting) return false;

  const auto too_heavy = [&](const entry& waiting) {
    return !queue_limiter_.fits_beside(stuck_weight, waiting);
  };
  if (too_heavy(child)) return true;
  if (const key_state* key = child.key) {
    const auto too_heavy_for_key = [&](const entry& waiting) {
      return !key->limits.fits_beside(key->stuck_weight, waiting);
    };
    if (too_heavy_for_key(child) || too_heavy_for_key(*key->waiting.front())) return true;
  }
  const entry* first = first_in_turn();
  if (first == nullptr || !too_heavy(*first)) return false;
  // With fair keys the order of arrival does not say who is next, and `is_standstill` is left to tell.
  return has_fair_keys_ ? rank_of(*first) < rank_of(child) : turn_of(*first) < turn_of(child);
}

// Every holder waits, and time will change nothing. This catches what the search above leaves: waits for
// room in the backlog, and waits that any of several children could end.
bool scheduler::is_standstill(std::span<const nested_wait> waits) const noexcept {
  if (paused_ || std::ssize(waits) != running() || waits_for_others()) return false;
  if (backing_off_ != 0 || unfinished_computations_ != 0) return false;
  if (wake_ != never || keys_.next_wake() != never) return false;
  return std::ranges::all_of(waits, [](const nested_wait& wait) {
    return wait.child != nullptr && wait.child->state != phase::outside;
  });
}

}  // namespace weir::detail
