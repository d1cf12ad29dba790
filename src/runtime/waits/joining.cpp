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

bool is_any_task_executing(engine& queue) {
  return queue.inspect([](queue_state& state) {
    bool is_found = false;
    state.runners.for_each([&](const runner& busy) {
      const serializer* serial =
          busy.kind != nullptr ? static_cast<const worker&>(busy).serial.serial : nullptr;
      is_found = is_found || (busy.kind == nullptr ? !busy.current->is_permit : serial && !serial->is_free());
    });
    return is_found;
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
  return is_any_task_executing(queue) || *was_called;
}

[[noreturn]] void abort_before_use_after_free() noexcept {
  std::ignore = std::fputs(
      "weir: a coroutine was destroyed while its tasks refer to a range that it lent them, and no other "
      "thread can run them to their end. Pass the range with std::move, or take each input by value.\n",
      stderr);
  std::abort();
}

}  // namespace

void operation::cancel_and_join() noexcept {
  cancel();
  if (effect_ != on_cancel::stops_borrowing_tasks) return;
  const bool can_wait = !is_within_work_of(*engine_);
  const busy_scope busy{user_code::may_block};
  while (can_wait && !has_ended(*engine_, *this) && does_another_thread_run(*engine_)) {
    std::this_thread::sleep_for(between_checks);
  }
  if (!lends_inputs() || has_ended(*engine_, *this)) return;

  // An executor that has stopped for good will never resume them, and then no harm is done.
  const thread_role role = post_if_alive(*engine_, [] { abort_before_use_after_free(); });
  if (role.runs_it || !can_wait) abort_before_use_after_free();
}

}  // namespace weir::detail::inline WEIR_ABI
