#include <weir/detail/task_waits.hpp>

#include <string>
#include <utility>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

task_wait::task_wait(task& accepted)
    : operation(accepted.owner->shared_from_this(), on_cancel::stops_tasks), task_(share(accepted)) {}

task_wait::task_wait(std::shared_ptr<engine> queue, task_ref fresh, const task_options& options,
                     on_cancel effect)
    : operation(std::move(queue), effect),
      task_(std::move(fresh)),
      options_(item_options{options.priority, options.weight, std::string{options.key}, options.timeout,
                            options.cost, std::string{options.name}}) {}

void task_wait::begin() noexcept {
  if (task_->settled.load(std::memory_order_acquire)) return complete();
  if (options_) engine_->adopt(*task_);

  engine_->update([&](queue_state& state) {
    if (task_->settled.load(std::memory_order_relaxed)) return state.wake(*this);
    task_->observer = this;
    state.suspend(*this);
    if (!options_) return;
    state.add(*task_, *options_, arrival::when_there_is_room);
    if (task_->state == phase::waiting) on_admitted(state, *task_);
  });
}

void task_wait::cancel() noexcept {
  engine_->update([&](queue_state& state) {
    if (is_suspended) state.cancel(*task_);
  });
}

void task_wait::give_up() noexcept {
  if (options_) return cancel();
  engine_->update([&](queue_state& state) {
    if (is_suspended) finish(state);
  });
}

void task_wait::on_settled(queue_state& state, task& /*settled*/) { finish(state); }

void task_wait::finish(queue_state& state) noexcept {
  task_->observer = nullptr;
  state.wake(*this);
}

}  // namespace weir::detail::inline WEIR_ABI
