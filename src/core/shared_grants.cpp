// Under a shared limit a scheduler grants nothing by itself. It shows what it would grant, and is told what
// it may. Its own limiters still hold, so its pacers and any tighter limits of its own keep their effect.

#include <algorithm>
#include <ranges>

#include "core/scheduler.hpp"

namespace weir::detail {

entry* scheduler::next_startable() const noexcept {
  entry* next = paused_ ? nullptr : first_in_turn();
  return next != nullptr && queue_limiter_.admits(*next, now_) ? next : nullptr;
}

bool scheduler::waits_for_others() const noexcept {
  return is_shared_ && !paused_ && (next_startable() != nullptr || keys_.held_elsewhere() != 0);
}

void scheduler::wake_when_startable() noexcept {
  const entry* next = paused_ ? nullptr : first_in_turn();
  if (next == nullptr || !queue_limiter_.fits(*next)) return;
  if (const instant opens = queue_limiter_.opens_at(*next); opens > now_) wake_ = std::min(wake_, opens);
}

std::vector<entry*> scheduler::preview_grants(std::size_t most) {
  std::vector<entry*> granted;
  for (entry* next = next_startable(); next != nullptr && granted.size() < most; next = next_startable()) {
    give_slot(*next);
    granted.push_back(next);
  }
  for (entry* each : std::views::reverse(granted)) revoke(*each);
  return granted;
}

void scheduler::grant_first_of(key_state* key, std::int32_t most_weight, std::int64_t most_cost) {
  entry* first = (key != nullptr ? key->waiting : unkeyed_).front();
  if (paused_ || first == nullptr || first->weight > most_weight || cost_of(*first) > most_cost) return;
  const bool key_admits =
      key == nullptr || (key->awaited_retry == nullptr && key->limits.admits(*first, now_));
  if (key_admits && queue_limiter_.admits(*first, now_) && !start_computation(*first)) give_slot(*first);
}

void scheduler::set_held_elsewhere(key_state& key, bool is_held) {
  key.is_held_elsewhere = is_held;
  refile(&key);
}

}  // namespace weir::detail
