#pragma once

// Which of a queue's running tasks are waiting for that same queue. The scheduler searches these for a
// deadlock.
//
// A blocking wait knows its task from the thread. An awaited one knows it from its cancellation slot, which
// a worker passes on to whatever its task awaits.

#include <cstdint>
#include <unordered_map>
#include <vector>

#include <weir/detail/list.hpp>
#include <weir/detail/operation.hpp>

#include "core/scheduler.hpp"
#include "runtime/runner.hpp"

namespace weir::detail::inline WEIR_ABI {

class nested_waits {
 public:
  nested_waits(const engine& queue, scheduler& core) noexcept : queue_(&queue), scheduler_(&core) {}

  /// Files a worker under the slot that its next task will be given. An empty slot removes it.
  [[gnu::noinline]] void identify(worker& self, asio::cancellation_slot slot);

  /// The runner of the task that makes `wait`, if that is a task of this queue.
  [[nodiscard]] runner* runner_behind(const operation& wait) const noexcept;

  /// Does nothing unless a task of this queue makes `wait`.
  void add(operation& wait);
  [[gnu::noinline]] void remove(runner& parent) noexcept;

  [[nodiscard]] bool empty() const noexcept { return waits_.empty(); }

  /// A task that could never start, or null.
  [[nodiscard]] task* find_deadlock();

 private:
  const engine* queue_;
  scheduler* scheduler_;
  std::unordered_map<std::uintptr_t, worker*> workers_by_slot_;
  list<operation, in_nested> waits_;
  std::vector<nested_wait> scratch_;
};

}  // namespace weir::detail::inline WEIR_ABI
