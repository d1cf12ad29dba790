#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <utility>

#include <weir/attempt.hpp>
#include <weir/detail/list.hpp>
#include <weir/detail/operation.hpp>
#include <weir/detail/task.hpp>

#include "core/attempt_report.hpp"
#include "runtime/execution/executors.hpp"

namespace weir::detail::inline WEIR_ABI {

/// Holds one slot at a time, and what a task needs only while it runs. It is a run loop that calls plain
/// tasks, a worker that runs coroutines, or a permit. The engine's lock guards every change.
struct runner : attempt, link<runner> {
  runner(std::shared_ptr<engine> owner, worker_loop of_kind) noexcept
      : queue(std::move(owner)), kind(of_kind) {}

  using attempt::number_;
  using attempt::slot_;
  using attempt::stop_token_;

  const std::shared_ptr<engine> queue;
  const worker_loop kind;  // Null unless it is a worker.

  task* current = nullptr;
  std::uint64_t task_id = 0;
  instant began{};
  /// Counts its attempts, so that a late stop is not taken for one of the next task.
  std::uint64_t attempts = 0;
  std::atomic<stop_reason> stopped_by{stop_reason::none};
  /// Has a state only if the task takes a token or an attempt.
  std::stop_source stop_source{std::nostopstate};
  /// What its task is waiting for in the same queue.
  operation* nested_wait = nullptr;
  /// Whether `queue_state::record_call` must still come before the call.
  bool must_record_call = false;
  /// Whether it counts among the runners that are on their way.
  bool is_expected = false;
};

/// A coroutine that runs one coroutine task after another, for as long as they have its type of result.
struct worker : runner, std::enable_shared_from_this<worker> {
  worker(std::shared_ptr<engine> owner, worker_loop of_kind, worker_executor on) noexcept
      : runner(std::move(owner), of_kind), serial(std::move(on)) {}

  const worker_executor serial;
  asio::cancellation_signal signal;  // Touched only on `serial`.
  /// The slot that the task's own awaits are given, which tells them from those of other coroutines.
  asio::cancellation_slot own_slot;
};

inline void set_id(task& idle, std::uint64_t id) noexcept { idle.id_or_runner = (2 * id) + 1; }

inline std::uint64_t id_of(const task& known) noexcept {
  return known.run_by() != nullptr ? known.run_by()->task_id : known.id_or_runner / 2;
}

/// Stands in the queue for a permit. It is its own runner, since nothing is called.
struct permit_task final : task {
  explicit permit_task(std::shared_ptr<engine> queue) noexcept : holder(std::move(queue), nullptr) {
    is_permit = true;
  }

  runner holder;
};

}  // namespace weir::detail::inline WEIR_ABI
