#include "runtime/nested_waits.hpp"

#include <bit>
#include <utility>

namespace weir::detail::inline WEIR_ABI {

void nested_waits::identify(worker& self, asio::cancellation_slot slot) {
  if (self.own_slot.is_connected()) workers_by_slot_.erase(std::bit_cast<std::uintptr_t>(self.own_slot));
  self.own_slot = slot;
  if (slot.is_connected()) workers_by_slot_[std::bit_cast<std::uintptr_t>(slot)] = &self;
}

runner* nested_waits::runner_behind(const operation& wait) const noexcept {
  const caller& who = wait.made_by();
  runner* found = who.blocked_runner;
  if (who.slot.is_connected()) {
    const auto known = workers_by_slot_.find(std::bit_cast<std::uintptr_t>(who.slot));
    if (known != workers_by_slot_.end()) found = known->second;
  }
  return found != nullptr && found->queue.get() == queue_ && found->current != nullptr ? found : nullptr;
}

void nested_waits::add(operation& wait) {
  runner* parent = runner_behind(wait);
  if (parent == nullptr || parent->nested_wait != nullptr) return;
  parent->nested_wait = &wait;
  wait.parent = parent;
  waits_.push_back(wait);
  scheduler_->note_nested_wait(*parent->current, true);
}

void nested_waits::remove(runner& parent) noexcept {
  operation& wait = *std::exchange(parent.nested_wait, nullptr);
  wait.parent = nullptr;
  decltype(waits_)::remove(wait);
  scheduler_->note_nested_wait(*parent.current, false);
}

task* nested_waits::find_deadlock() {
  if (scheduler_->pending() == 0 && !scheduler_->has_awaiting_room()) return nullptr;
  scratch_.clear();
  for (const operation* wait = waits_.front(); wait != nullptr; wait = waits_.next(*wait)) {
    const dependency needed = wait->depends_on();
    scratch_.push_back({wait->parent->current, needed.child, needed.is_needed});
  }
  return static_cast<task*>(scheduler_->find_deadlock(scratch_));
}

}  // namespace weir::detail::inline WEIR_ABI
