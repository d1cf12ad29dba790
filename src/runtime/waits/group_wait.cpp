// `all_settled` observes one task at a time: the first that has not settled. When that settles it moves on
// under the same lock, unless the next belongs to another queue. Then it is woken, and `resume` moves on.

#include <weir/detail/task_waits.hpp>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

group_wait::group_wait(std::vector<task_ref> tasks)
    : operation(nullptr, on_cancel::stops_tasks), tasks_(std::move(tasks)) {
  if (const task* first = skip_settled()) {
    engine_ = first->owner->shared_from_this();
  } else if (!tasks_.empty()) {
    engine_ = tasks_.front()->owner->shared_from_this();
  }
}

task* group_wait::skip_settled() noexcept {
  std::size_t at = cursor_.load(std::memory_order_relaxed);
  while (at < tasks_.size() && tasks_[at]->settled.load(std::memory_order_acquire)) ++at;
  cursor_.store(at, std::memory_order_relaxed);
  return at < tasks_.size() ? tasks_[at].get() : nullptr;
}

void group_wait::resume() noexcept {
  for (task* next = skip_settled(); next != nullptr && !given_up_; next = skip_settled()) {
    bool is_observing = false;
    next->owner->update([&](queue_state& state) {
      is_observing = !given_up_ && !next->settled.load(std::memory_order_relaxed);
      if (!is_observing) return;
      next->observer = this;
      state.suspend(*this);
    });
    if (is_observing) return;
  }
  complete();
}

void group_wait::on_settled(queue_state& state, task& settled) {
  settled.observer = nullptr;
  task* next = skip_settled();
  if (next != nullptr && next->owner == settled.owner) {
    next->observer = this;
  } else {
    state.wake(*this);
  }
}

// Last first, so that no slot that we free goes to a task that we are about to cancel.
void group_wait::cancel() noexcept {
  if (!claim_tasks()) return;
  for (const task_ref& each : std::views::reverse(tasks_)) detail::cancel(*each);
}

// The wait only moves forward, so either this finds it or `resume` sees the flag.
void group_wait::give_up() noexcept {
  given_up_ = true;
  bool is_found = false;
  for (auto each = tasks_.begin(); !is_found && each != tasks_.end(); ++each) {
    (*each)->owner->update([&](queue_state& state) {
      is_found = std::exchange((*each)->observer, nullptr) != nullptr;
      if (is_found) state.wake(*this);
    });
  }
}

std::vector<engine*> group_wait::other_queues() const {
  std::set<engine*> others;
  for (const task_ref& each : tasks_) {
    if (each->owner != engine_.get() && !each->settled.load(std::memory_order_acquire)) {
      others.insert(each->owner);
    }
  }
  return {others.begin(), others.end()};
}

}  // namespace weir::detail::inline WEIR_ABI
