#include "runtime/queue_port.hpp"

#include "runtime/section.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

// Leaves the recording of the call to `begin_call`.
class call_deferrer final : public watcher {
  void on_begun(task& granted) override { granted.run_by->must_record_call = false; }
  void on_settled(task& /*settled*/) override {}
} defers_call;

}  // namespace

queue_demand queue_port::demand() const {
  const section locked{*queue_};
  const queue_stats now = queue_->stats();
  return {.limit = now.limit, .running = now.running, .is_held_only_by_keys = queue_->is_held_only_by_keys()};
}

void queue_port::add(task& added, const task_options& options) const {
  added.watched_by = &defers_call;
  const section locked{*queue_};
  queue_->submit(added, options, engine::if_full::wait);
}

bool queue_port::begin_call(task& granted) const {
  section locked{*queue_};
  locked.catch_up();  // A shared limit's lease may have run out.
  if (granted.run_by->stopped_by == stop_reason::none) {
    if (granted.has_reservation) queue_->record_call(granted);
    return true;
  }
  granted.failed = cause_of(errc::cancelled);
  return false;
}

void queue_port::cancel(task& unwanted) const {
  const section locked{*queue_};
  queue_->cancel(unwanted);
}

void queue_port::cancel_if_uncalled(task& unwanted) const {
  const section locked{*queue_};
  if (unwanted.run_by == nullptr) queue_->cancel(unwanted);
}

const task* queue_port::task_behind(const operation& wait) const {
  const section locked{*queue_};
  const runner* parent = queue_->runner_behind(wait);
  return parent != nullptr ? parent->current : nullptr;
}

void queue_port::begin_nested_wait(operation& wait) const {
  const section locked{*queue_};
  queue_->suspend(wait);
}

void queue_port::set_awaited(operation& wait, task* child) const {
  const section locked{*queue_};
  if (wait.is_suspended) wait.awaited = child;
}

void queue_port::end_nested_wait(operation& wait) const {
  const section locked{*queue_};
  wait.awaited = nullptr;
  queue_->wake(wait);
}

}  // namespace weir::detail::inline WEIR_ABI
