#pragma once

// The life of one item in one durable queue. It has no I/O, threads or clock: its driver reports an event,
// and carries out the action that comes back.
//
//   adding -> unclaimed -> submitting -> queued -> running -> recording -> gone
//     ^        |   ^                                             |
//     +--------+   +------------- the claim was lost ------------+
//
// An item is stored, claimed, and given to the task queue as a task. Before each attempt the store marks it
// as running. When the task ends, that is recorded. Waiters hear of it once the store has confirmed the
// record and the task queue has let go of the task, so both already show what the waiters are told.
//
// Giving a task to the queue takes a moment, in which it cannot be cancelled. A cancel that comes in
// `submitting` is therefore remembered, and repeated on `submitted`.

#include <cstdint>

#include "durable/backend.hpp"

namespace weir::detail {

enum class item_stage : std::uint8_t {
  adding,      // The store has yet to say that it has the item.
  unclaimed,   // It waits for room in the task queue, or for another worker to let go of it.
  submitting,  // Claimed, and its task is on its way into the task queue.
  queued,      // Its task has not yet been granted a slot.
  running,     // Its task has been granted a slot at least once.
  recording,   // Its task has ended.
  gone,
};

enum class item_action : std::uint8_t {
  none,
  add_to_store,
  submit_task,
  release_claim,  // Give back the claim that was just offered.
  cancel_task,
  cancel_task_if_uncalled,
  mark_running,
  skip_call,
  record_end,
  // Each of the rest tells the waiters, and leaves the item `gone`.
  report_task_end,
  report_stored_end,  // It ended elsewhere, or earlier.
  report_cancelled,
  report_store_failure,
};

/// What the end of a task means for its item.
enum class task_end : std::uint8_t {
  final,      // It succeeded or failed.
  cancelled,  // It stays pending.
  refused,    // It stays pending, and its waiters are told why.
};

class item_machine {
 public:
  [[nodiscard]] item_stage stage() const noexcept { return stage_; }
  /// Of its latest claim.
  [[nodiscard]] stored::lease_epoch epoch() const noexcept { return epoch_; }
  /// If so, a cancellation of its task was our own doing.
  [[nodiscard]] bool has_lost_claim() const noexcept { return has_lost_claim_; }

  // --- From the store

  [[nodiscard]] item_action added() noexcept;
  [[nodiscard]] item_action found_ended() noexcept;
  /// The store has lost its latest writes.
  [[nodiscard]] item_action found_missing() noexcept;
  [[nodiscard]] item_action claimed(stored::lease_epoch epoch) noexcept;
  [[nodiscard]] item_action claims_lost(stored::lease_epoch up_to) noexcept;
  [[nodiscard]] item_action recorded(bool is_accepted) noexcept;
  /// No reply will follow, not even to `record_end`.
  [[nodiscard]] item_action store_failed() noexcept;

  // --- From the task queue

  [[nodiscard]] item_action submitted() noexcept;
  /// Once for each attempt.
  [[nodiscard]] item_action granted() noexcept;
  [[nodiscard]] item_action task_ended(task_end how) noexcept;
  [[nodiscard]] item_action task_destroyed() noexcept;

  // --- From the user

  /// The `run` that brought its task was cancelled.
  [[nodiscard]] item_action cancelled() noexcept;
  /// The durable queue takes no more items. A task that is in the task queue stays there.
  [[nodiscard]] item_action stopped() noexcept;
  /// The durable queue is being destroyed. A task in the middle of an attempt goes on.
  [[nodiscard]] item_action shut_down() noexcept;

  /// Whether to claim the item again if its claim is lost. Otherwise it is left to the store's backlog.
  void set_has_waiters(bool has_waiters) noexcept { has_waiters_ = has_waiters; }

 private:
  [[nodiscard]] bool is_in_task_queue() const noexcept {
    return stage_ >= item_stage::submitting && stage_ <= item_stage::running;
  }
  item_action cancel_task() noexcept;
  item_action conclude() noexcept;
  item_action leave(item_action report) noexcept;

  stored::lease_epoch epoch_ = 0;
  item_stage stage_ = item_stage::adding;
  task_end end_ = task_end::cancelled;
  bool has_waiters_ = false;
  bool is_unwanted_ = false;  // It is not to be claimed again.
  bool has_store_failed_ = false;

  // Of the latest claim.
  bool has_task_ = false;
  bool is_submitted_ = false;
  bool is_task_cancelled_ = false;
  bool is_recorded_ = false;
  bool has_lost_claim_ = false;
};

}  // namespace weir::detail
