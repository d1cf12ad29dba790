#include <weir/task_queue.hpp>

#include <stdexcept>

#include "runtime/make_engine.hpp"
#include "runtime/own_threads.hpp"
#include "runtime/shared_link.hpp"
#include "runtime/waits/idle_wait.hpp"
#include "validate.hpp"

namespace weir::inline WEIR_ABI {

using detail::queue_state;

task_queue::task_queue(queue_options options)
    : threads_(std::make_shared<detail::own_threads>(std::move(options))), engine_(threads_->queue()) {}

task_queue::task_queue(const asio::any_io_executor& executor, queue_options options)
    : engine_(detail::make_engine(executor, std::move(options))) {}

task_queue::~task_queue() {
  engine_->update([](queue_state& state) { state.abandon(); });
  // Here, while the members are whole, since tasks may still use the queue.
  if (threads_) threads_->wait_until_idle();
  detail::shared_link::leave_when_idle(*engine_);
}

void task_queue::submit(detail::task& added, const task_options& options) { engine_->add(added, options); }

result<permit> task_queue::try_acquire(const task_options& options) {
  return detail::try_acquire(engine_, options);
}

std::shared_ptr<detail::void_operation> task_queue::make_idle_wait() const {
  return std::make_shared<detail::idle_wait>(engine_);
}

void task_queue::close() {
  engine_->update([](queue_state& state) { state.close(); });
}

void task_queue::clear() {
  engine_->update([](queue_state& state) { state.clear(); });
}

void task_queue::cancel() {
  engine_->update([](queue_state& state) { state.cancel_all(); });
}

void task_queue::pause() {
  engine_->update([](queue_state& state) { state.set_paused(true); });
}

void task_queue::resume() {
  engine_->update([](queue_state& state) { state.set_paused(false); });
}

void task_queue::pause_for(detail::duration length, std::string_view key) {
  engine_->update([&](queue_state& state) {
    state.read_clock();
    state.core().pause_for(length, key);
  });
}

void task_queue::set_limit(detail::integer limit) {
  detail::validate_limit(limit);
  engine_->update([&](queue_state& state) { state.set_limit(limit); });
}

void task_queue::set_rates(detail::rate_list rates) {
  detail::validate_rates(rates, "rates");
  engine_->update([&](queue_state& state) {
    state.core().set_rates(std::move(rates));
    state.read_clock();
  });
}

void task_queue::set_key_limits(std::string_view key, const key_limits& limits) {
  if (key.empty()) throw std::invalid_argument("weir: set_key_limits needs a key that is not empty");
  detail::validate(limits);
  engine_->update([&](queue_state& state) {
    state.read_clock();
    state.core().set_key_limits(key, limits);
  });
}

std::vector<running_task> task_queue::running_tasks() const {
  return std::shared_ptr { engine_ } -> inspect([](queue_state& state) { return state.running_tasks(); });
}

queue_stats task_queue::stats() const {
  return std::shared_ptr { engine_ } -> inspect([](queue_state& state) { return state.stats(); });
}

}  // namespace weir::inline WEIR_ABI
