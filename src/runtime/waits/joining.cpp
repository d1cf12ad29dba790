// A coroutine that is destroyed while it awaits `run` or `map` takes with it the frame that their tasks may
// use. So its destructor waits for them, as that of a std::jthread does, while another thread can run them.
//
// Running the executor's handlers here instead would run them in the middle of the caller's own code.

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>
#include <tuple>
#include <utility>

#include <weir/detail/operation.hpp>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

// Replaces `probe_timeout` where no other thread has ever been seen, since this may be an event loop's.
constexpr std::chrono::milliseconds brief_probe_timeout{100};
constexpr std::chrono::milliseconds between_checks{1};

bool has_ended(engine& queue, const operation& wait) {
  return queue.inspect([&](queue_state& /*state*/) { return !wait.is_suspended; });
}

// A task or an effect of the queue is further up this thread's stack, and may be what the wait needs.
bool is_within_work_of(const engine& queue) noexcept {
  const runner* active = current_thread.active_runner;
  return (active != nullptr && active->queue.get() == &queue) || queue.home().pins_of_this_thread() != 0;
}

serializer* serializer_of(const runner& busy) noexcept {
  return busy.kind != nullptr ? static_cast<const worker&>(busy).serial.serial : nullptr;
}

// False for a coroutine on a strand, which cannot be asked.
bool is_executing_elsewhere(const runner& busy) noexcept {
  if (&busy == current_thread.active_runner) return false;
  if (busy.kind == nullptr) return !busy.current->is_permit;
  const serializer* serial = serializer_of(busy);
  return serial != nullptr && !serial->is_free() && !serial->is_held_here();
}

template <class Test>
bool has_runner(queue_state& state, Test test) {
  bool is_found = false;
  state.runners.for_each([&](const runner& busy) { is_found = is_found || test(busy); });
  return is_found;
}

// A task that waits within its queue is left out, since it may be waiting for this thread.
bool is_used_by_another_thread(queue_state& state, frame_use use) {
  return use.is_reading || has_runner(state, [&](const runner& busy) {
           return busy.current->observer == use.of_tasks && busy.nested_wait == nullptr &&
                  is_executing_elsewhere(busy);
         });
}

// Their continuations may be ahead of the handler that aborts.
void keep_from_resuming(queue_state& state, frame_use use) {
  state.runners.for_each([&](const runner& busy) {
    serializer* serial = serializer_of(busy);
    if (serial != nullptr && busy.current->observer == use.of_tasks) serial->hold_for_ever();
  });
}

template <class Handler>
thread_role post_if_alive(engine& queue, Handler handler) {
  const context_pin pinned{queue.home()};
  const asio::any_io_executor executor = queue.executor();
  if (!executor) return {};
  asio::post(executor, std::move(handler));
  return role_of_this_thread(executor);
}

// Asio cannot be asked, so this posts a handler and sees whether it is called.
bool does_another_thread_run(engine& queue) {
  if (queue.home().pool != nullptr) return true;
  if (is_only_thread_of_process()) return false;
  const auto was_called = std::make_shared<std::atomic<bool>>(false);
  const thread_role role = post_if_alive(queue, [was_called] { *was_called = true; });
  if (role.threads == 1) return false;
  const bool expects_one = role.threads > 1 || queue.home().threads.has_another();
  const instant until = real_now() + (expects_one ? ticks{probe_timeout} : ticks{brief_probe_timeout});
  while (!*was_called && real_now() < until) std::this_thread::sleep_for(between_checks);
  return queue.inspect([](queue_state& state) { return has_runner(state, is_executing_elsewhere); }) ||
         *was_called;
}

[[noreturn]] void abort_before_use_after_free() noexcept {
  std::ignore = std::fputs(
      "weir: a coroutine was destroyed while its tasks refer to a range that it lent them, and no other "
      "thread can run them to their end. Pass a container with std::move, or take each input by value, "
      "naming its type.\n",
      stderr);
  std::abort();
}

}  // namespace

void operation::cancel_and_join() noexcept {
  cancel();
  if (effect_ != on_cancel::stops_borrowing_tasks) return;
  const bool can_wait = !is_within_work_of(*engine_);
  const busy_scope busy{user_code::may_block};
  const auto is_in_use = [&](queue_state& state) { return is_used_by_another_thread(state, use_of_frame()); };
  while (!has_ended(*engine_, *this) &&
         (engine_->inspect(is_in_use) || (can_wait && does_another_thread_run(*engine_)))) {
    std::this_thread::sleep_for(between_checks);
  }
  const bool has_dangling_inputs = engine_->inspect([&](queue_state& state) {
    if (!is_suspended || !use_of_frame().lends_inputs) return false;
    keep_from_resuming(state, use_of_frame());
    return true;
  });
  if (!has_dangling_inputs) return;

  // An executor that has stopped for good will never resume them, and then no harm is done.
  const thread_role role = post_if_alive(*engine_, [] { abort_before_use_after_free(); });
  if (role.runs_it || !can_wait) abort_before_use_after_free();
}

}  // namespace weir::detail::inline WEIR_ABI
