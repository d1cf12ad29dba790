#include "runtime/queue_port.hpp"

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

queue_demand queue_port::demand() const {
  return std::shared_ptr {
    queue_
  } -> inspect([](queue_state& state) {
    const queue_stats now = state.stats();
    return queue_demand{.limit = now.limit,
                        .running = now.running,
                        .is_held_only_by_keys = state.core().is_held_only_by_keys()};
  });
}

bool queue_port::has_fair_keys() const noexcept { return queue_->options().fair_keys; }

void queue_port::add(task& added, const task_options& options) const {
  added.records_own_call = true;
  queue_->adopt(added);
  queue_->update([&](queue_state& state) { state.add(added, options, arrival::when_there_is_room); });
}

bool queue_port::begin_call(task& granted) const {
  bool may_call = false;
  // Two updates, since only the end of the first notices that a shared limit's lease has run out.
  if (queue_->listener() != nullptr) queue_->update([](queue_state& /*unchanged*/) {});
  queue_->update([&](queue_state& state) { may_call = state.record_call(*granted.run_by()); });
  return may_call;
}

void queue_port::cancel(task& unwanted) const {
  queue_->update([&](queue_state& state) { state.cancel(unwanted); });
}

void queue_port::cancel_if_uncalled(task& unwanted) const {
  queue_->update([&](queue_state& state) {
    if (unwanted.run_by() == nullptr) state.cancel(unwanted);
  });
}

bool queue_port::listen(std::weak_ptr<history_listener> listener) const {
  if (queue_->options().shared) return false;
  bool is_first = false;
  queue_->update([&](queue_state& state) {
    is_first = !state.history;
    if (is_first || state.history->expired()) state.history = std::move(listener);
  });
  return is_first;
}

void queue_port::restore_call(ticks ago, std::string_view key, std::int64_t cost) const {
  queue_->update([&](queue_state& state) {
    state.read_clock();
    state.core().restore_call(ago, key, cost);
  });
}

void queue_port::restore_pause(ticks length, std::string_view key) const {
  if (length > to_ticks(queue_->options().throttle.max_pause)) return;
  queue_->update([&](queue_state& state) {
    state.read_clock();
    state.core().pause_for(length, key);
  });
}

const task* queue_port::task_behind(const operation& wait) const {
  const task* parent = nullptr;
  queue_->update([&](queue_state& state) {
    if (const runner* waiting = state.nested.runner_behind(wait)) parent = waiting->current;
  });
  return parent;
}

void queue_port::begin_nested_wait(operation& wait) const {
  queue_->update([&](queue_state& state) { state.suspend(wait); });
}

void queue_port::set_awaited(operation& wait, task* child) const {
  queue_->update([&](queue_state& /*state*/) {
    if (wait.is_suspended) wait.awaited = child;
  });
}

void queue_port::end_nested_wait(operation& wait) const {
  queue_->update([&](queue_state& state) {
    wait.awaited = nullptr;
    state.wake(wait);
  });
}

}  // namespace weir::detail::inline WEIR_ABI
