// Who waits for what, and what the scheduler's reports mean for them.

#include <bit>
#include <utility>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

void engine::suspend(operation& wait) {
  wait.is_suspended = true;
  runner* parent = runner_behind(wait);
  if (parent == nullptr || parent->nested_wait != nullptr) return;
  parent->nested_wait = &wait;
  wait.parent = parent;
  nested_.push_back(wait);
  scheduler_.note_nested_wait(*parent->current, true);
}

void engine::wake(operation& wait) noexcept {
  wait.is_suspended = false;
  if (wait.parent != nullptr) forget_nested_wait(*wait.parent);
  if (decltype(woken_)::is_linked(wait)) decltype(woken_)::remove(wait);
  woken_.push_back(wait);
}

bool engine::would_resume_user_code() const noexcept {
  for (const operation* wait = woken_.front(); wait != nullptr; wait = woken_.next(*wait)) {
    if (wait->resumes_user_code()) return true;
  }
  return false;
}

void engine::forget_nested_wait(runner& parent) noexcept {
  operation& wait = *std::exchange(parent.nested_wait, nullptr);
  wait.parent = nullptr;
  decltype(nested_)::remove(wait);
  scheduler_.note_nested_wait(*parent.current, false);
}

void engine::wake_when_idle(operation& wait) {
  suspend(wait);
  idle_waiters_.push_back(wait);
  if (is_dead_) wake_idle_waiters();
}

void engine::wake_idle_waiters() noexcept {
  if (has_user_work_ && !is_dead_) return;
  while (operation* wait = idle_waiters_.front()) wake(*wait);
}

runner* engine::runner_behind(const operation& wait) const noexcept {
  const caller& who = wait.made_by();
  runner* found = who.blocked_runner;
  if (who.slot.is_connected()) {
    const auto known = workers_by_slot_.find(std::bit_cast<std::uintptr_t>(who.slot));
    if (known != workers_by_slot_.end()) found = known->second;
  }
  return found != nullptr && found->queue.get() == this && found->current != nullptr ? found : nullptr;
}

void engine::identify(worker& self, asio::cancellation_slot slot) {
  if (self.own_slot.is_connected()) workers_by_slot_.erase(std::bit_cast<std::uintptr_t>(self.own_slot));
  self.own_slot = slot;
  if (slot.is_connected()) workers_by_slot_[std::bit_cast<std::uintptr_t>(slot)] = &self;
}

void engine::follow_up() {
  for (entry* late : scheduler_.overdue()) {
    request_stop(*static_cast<task*>(late)->run_by, stop_reason::timed_out);
  }
  scheduler_.overdue().clear();

  for (entry* admitted : scheduler_.admitted()) {
    auto& accepted = static_cast<task&>(*admitted);
    if (accepted.watched_by != nullptr) accepted.watched_by->on_admitted(accepted);
  }
  scheduler_.admitted().clear();

  for (rejection& each : scheduler_.rejected()) end(static_cast<task&>(*each.task), std::move(each.failure));
  scheduler_.rejected().clear();

  if (scheduler_.has_computation()) {
    std::unique_ptr<computation> taken = scheduler_.take_computation();
    taken->run();
    scheduler_.complete(std::move(taken));
    scheduler_.grant();
    return follow_up();
  }

  if (sharing_) sharing_->follow_up();

  // A permit needs no runner.
  for (task* first = next_granted(); first != nullptr && first->is_permit; first = next_granted()) {
    scheduler::begin(*first);
    first->watched_by->on_begun(*first);
  }

  if (!nested_.empty() && (scheduler_.pending() != 0 || !scheduler_.admission_queue().empty()))
    break_deadlock();
}

// One child at a time: settling it wakes its parent, and the check is then made again.
void engine::break_deadlock() {
  if (!ending_.empty()) return;
  nested_scratch_.clear();
  for (const operation* wait = nested_.front(); wait != nullptr; wait = nested_.next(*wait)) {
    const dependency needed = wait->depends_on();
    nested_scratch_.push_back({wait->parent->current, needed.child, needed.is_needed});
  }
  if (entry* victim = scheduler_.find_deadlock(nested_scratch_)) {
    end(static_cast<task&>(*victim), cause_of(errc::would_deadlock));
  }
}

}  // namespace weir::detail::inline WEIR_ABI
