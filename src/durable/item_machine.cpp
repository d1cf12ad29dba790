#include "durable/item_machine.hpp"

#include "core/assert.hpp"

namespace weir::detail {

item_action item_machine::added() noexcept {
  if (stage_ == item_stage::adding) stage_ = item_stage::unclaimed;
  return item_action::none;
}

item_action item_machine::found_ended() noexcept {
  return stage_ <= item_stage::unclaimed ? leave(item_action::report_stored_end) : item_action::none;
}

item_action item_machine::found_missing() noexcept {
  if (stage_ != item_stage::unclaimed) return item_action::none;
  stage_ = item_stage::adding;
  return item_action::add_to_store;
}

item_action item_machine::claimed(stored::lease_epoch epoch) noexcept {
  if (stage_ > item_stage::unclaimed) return item_action::release_claim;
  WEIR_ASSERT(!has_task_ && !is_unwanted_);
  stage_ = item_stage::submitting;
  epoch_ = epoch;
  has_task_ = true;
  is_submitted_ = is_task_cancelled_ = is_recorded_ = has_lost_claim_ = false;
  return item_action::submit_task;
}

item_action item_machine::claims_lost(stored::lease_epoch up_to) noexcept {
  if (!is_in_task_queue() || epoch_ > up_to) return item_action::none;
  has_lost_claim_ = true;
  return cancel_task();
}

item_action item_machine::recorded(bool is_accepted) noexcept {
  if (is_recorded_) return item_action::none;  // The store had failed.
  WEIR_ASSERT(stage_ == item_stage::recording);
  is_recorded_ = true;
  if (end_ == task_end::final && !is_accepted) {
    end_ = task_end::cancelled;
    has_lost_claim_ = true;
  }
  return conclude();
}

// What a task did from now on could not be recorded, and another worker may soon be given its item.
item_action item_machine::store_failed() noexcept {
  is_unwanted_ = true;
  if (stage_ == item_stage::gone || is_recorded_) return item_action::none;
  has_store_failed_ = true;
  if (stage_ <= item_stage::unclaimed) return leave(item_action::report_store_failure);
  is_recorded_ = true;
  return is_in_task_queue() ? cancel_task() : conclude();
}

item_action item_machine::submitted() noexcept {
  is_submitted_ = true;
  if (stage_ == item_stage::submitting) stage_ = item_stage::queued;
  return is_in_task_queue() && is_task_cancelled_ ? item_action::cancel_task : item_action::none;
}

item_action item_machine::granted() noexcept {
  WEIR_ASSERT(is_in_task_queue());
  if (is_task_cancelled_) return item_action::skip_call;
  stage_ = item_stage::running;
  return item_action::mark_running;
}

item_action item_machine::task_ended(task_end how) noexcept {
  WEIR_ASSERT(is_in_task_queue());
  stage_ = item_stage::recording;
  end_ = how;
  return has_store_failed_ ? item_action::none : item_action::record_end;
}

item_action item_machine::task_destroyed() noexcept {
  WEIR_ASSERT(has_task_ && stage_ == item_stage::recording);
  has_task_ = false;
  return conclude();
}

item_action item_machine::cancelled() noexcept {
  is_unwanted_ = true;
  if (stage_ <= item_stage::unclaimed) return leave(item_action::report_cancelled);
  return is_in_task_queue() ? cancel_task() : item_action::none;
}

// The user may clear the task queue next, and a task that is still on its way there would escape that.
item_action item_machine::stopped() noexcept {
  is_unwanted_ = true;
  return stage_ <= item_stage::submitting ? cancelled() : item_action::none;
}

item_action item_machine::shut_down() noexcept {
  if (stage_ != item_stage::running) return cancelled();
  is_unwanted_ = true;
  // A task that has been granted a slot is in the task queue, whether or not `submitted` has come.
  return item_action::cancel_task_if_uncalled;
}

item_action item_machine::cancel_task() noexcept {
  is_task_cancelled_ = true;
  return is_submitted_ ? item_action::cancel_task : item_action::none;
}

item_action item_machine::conclude() noexcept {
  if (has_task_ || !is_recorded_) return item_action::none;
  if (has_store_failed_) return leave(item_action::report_store_failure);
  if (end_ != task_end::cancelled) return leave(item_action::report_task_end);
  if (!has_lost_claim_ || is_unwanted_ || !has_waiters_) return leave(item_action::report_cancelled);
  stage_ = item_stage::unclaimed;
  is_recorded_ = false;
  return item_action::none;
}

item_action item_machine::leave(item_action report) noexcept {
  WEIR_ASSERT(!has_task_ && stage_ != item_stage::gone);
  stage_ = item_stage::gone;
  return report;
}

}  // namespace weir::detail
