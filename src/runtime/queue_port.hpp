#pragma once

// All that a layer above a task queue, such as the durable queue, may do with it.
//
// Each member takes the queue's lock and lets go of it. Before it returns it may run user code, a task's
// `finalize` or a task's destructor, so the caller must hold no lock of its own.
//
// The layer hears back only through its own tasks, and never under the queue's lock:
//   `call` or `start`  The task has been granted a slot. It makes ready, and then asks `begin_call`.
//   `finalize`         The task has ended, called or not, and its slot has not been given on. It may `read`.
//   its destructor     Once the layer has let go of the task: the queue has counted its outcome.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include <weir/detail/operation.hpp>
#include <weir/detail/task.hpp>
#include <weir/options.hpp>

#include "runtime/history_listener.hpp"

namespace weir::detail::inline WEIR_ABI {

/// How much work a queue can use, at one moment.
struct queue_demand {
  std::size_t limit = 0;
  std::size_t running = 0;
  /// Whether tasks wait, and one with another key would pass them all.
  bool is_held_only_by_keys = false;
};

class queue_port {
 public:
  explicit queue_port(std::shared_ptr<engine> queue) noexcept : queue_(std::move(queue)) {}

  /// For the constructor of an `operation` that belongs to this queue.
  [[nodiscard]] const std::shared_ptr<engine>& queue() const noexcept { return queue_; }

  [[nodiscard]] queue_demand demand() const;
  [[nodiscard]] bool has_fair_keys() const noexcept;

  // --- Tasks

  /// Takes a reference to the task, and ends it sooner or later. In a full queue it waits for room.
  /// Its attempts count towards no rate and no timeout until `begin_call`.
  void add(task& added, const task_options& options) const;

  /// Made by each attempt of such a task, just before its real work. Returns false if a stop was requested,
  /// or a pause has taken the grant back. The attempt must then return at once, and store nothing: it spends
  /// no rate and no retry, and the task waits again or reads `cancelled`.
  [[nodiscard]] bool begin_call(task& granted) const;

  /// Both do nothing to a task that has ended. They come after `add` has returned, or the task is granted.
  void cancel(task& unwanted) const;
  /// Leaves the task alone if it is in the middle of an attempt.
  void cancel_if_uncalled(task& unwanted) const;

  // --- History

  /// Does nothing while an earlier listener lives, or under a shared limit, which keeps its own history.
  /// Returns whether this is the first listener that the queue has had.
  [[nodiscard]] bool listen(std::weak_ptr<history_listener> listener) const;
  /// A call of an earlier process. Oldest first.
  void restore_call(ticks ago, std::string_view key, std::int64_t cost) const;
  /// Leaves out a pause that is longer than the queue would wait.
  void restore_pause(ticks length, std::string_view key) const;

  // --- Waits, for the detection of deadlocks

  /// The task of this queue that makes the wait, or null if it is anyone else. Only for comparing.
  [[nodiscard]] const task* task_behind(const operation& wait) const;

  /// Notes that one of the queue's tasks waits. It depends on no task until `set_awaited`.
  void begin_nested_wait(operation& wait) const;
  /// `child` may be null, or yet to be added. It must live until the next of these calls, or the wait's end.
  /// If it can never start, it ends with `would_deadlock`. Does nothing after `end_nested_wait`.
  void set_awaited(operation& wait, task* child) const;
  /// Forgets the wait, and calls its `resume`.
  void end_nested_wait(operation& wait) const;

 private:
  std::shared_ptr<engine> queue_;
};

}  // namespace weir::detail::inline WEIR_ABI
