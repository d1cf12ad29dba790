#pragma once

// A queue's lock, and the loop around it. Every change is one `update`:
//
// 1. Lock, and apply the event to the `queue_state`.
// 2. Let the scheduler grant what it can, and set the timer for when it next could.
// 3. Unlock, and run the effects: post a runner, deliver events, wake waiters, destroy callables.
// 4. If the state must hear that those are done, lock again, tell it, and go back to 2.
//
// So user code never runs under the lock. And whenever the lock is free while a granted task waits to be
// called, a runner is on its way, so a task may suspend or block without holding up the others.
//
// The path that every task takes is flattened into a few functions, and `noinline` marks what is rare.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <type_traits>

#include <weir/options.hpp>

#include "runtime/execution/context.hpp"
#include "runtime/execution/spin_mutex.hpp"
#include "runtime/queue_state.hpp"
#include "runtime/task_slabs.hpp"

namespace weir::detail::inline WEIR_ABI {

class engine final : public context_user, public std::enable_shared_from_this<engine> {
 public:
  /// The handler that is posted when there is work for a runner.
  using run_loop = void (*)(const std::shared_ptr<engine>&) noexcept;

  engine(asio::any_io_executor executor, queue_options options, run_loop runs);
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  ~engine();

  /// Calls `event(queue_state&)` under the lock, and does all that follows from it.
  template <class Event>
  void update(Event event) {
    std::unique_lock lock{mutex_};
    state_.begin_update();
    event(state_);
    end_update(lock);
  }

  /// The same, and gives `then(queue_state&)`, which is called under the lock once the slots have been
  /// granted and no user code is left to run. The caller must own the engine.
  template <class Event, class Then>
  auto update(Event event, Then then) {
    std::unique_lock lock{mutex_};
    state_.begin_update();
    event(state_);
    state_.grant();
    while (state_.pending.runs_user_code()) run_effects_and_relock(lock);
    auto given = then(state_);
    end_update(lock);
    return given;
  }

  /// Gives `step(queue_state&)`, for a step that needs no time and leaves nothing to grant and no effects.
  template <class Step>
  auto change(Step step) {
    const std::scoped_lock lock{mutex_};
    return step(state_);
  }

  /// Gives `look(queue_state&)`, with the state brought up to date. The caller must own the engine.
  template <class Look>
  auto inspect(Look look) {
    return update([](queue_state& /*unchanged*/) {}, look);
  }

  /// `task_queue::add`. Throws `std::bad_alloc` with the queue unchanged.
  [[gnu::flatten]] void add(task& added, const task_options& options);

  /// Null unless there are enough tasks to fill slabs, and the task is small.
  [[nodiscard]] void* allocate_in_slab(std::size_t size);

  /// Lets a task keep the engine alive, until `disown`. Comes before it is added, outside the lock.
  void adopt(task& added) noexcept;
  /// May destroy the engine.
  void disown() noexcept;

  /// Keeps the listener, and has it called from now on.
  void set_listener(std::unique_ptr<update_listener> listener);
  [[nodiscard]] update_listener* listener() const noexcept { return listener_.get(); }

  [[nodiscard]] const queue_options& options() const noexcept { return options_; }
  [[nodiscard]] context& home() const noexcept { return *context_; }
  [[nodiscard]] const std::shared_ptr<context>& shared_home() const noexcept { return context_; }

  /// Ready to be posted to. Null once the execution context is gone. Pin that first.
  [[nodiscard]] asio::any_io_executor executor();
  /// For a thread that the executor runs, or that holds the lock.
  [[nodiscard]] const asio::any_io_executor& unchecked_executor() const noexcept { return executor_; }

  void shut_down() override;
  void release_executor() noexcept override;

 private:
  using lock_type = std::unique_lock<spin_mutex>;

  void end_update(lock_type& lock) {
    state_.end_update();
    if (!state_.pending.empty() || state_.needs_runner()) return run_all_effects(lock);
    update_timer();
  }

  void update_timer() {
    if (state_.core().needs_time() || timer_due_ != never) reset_timer();
  }

  [[gnu::noinline]] void run_all_effects(lock_type& lock);
  [[gnu::noinline]] void run_effects_and_relock(lock_type& lock);
  std::exception_ptr unlock_and_run(lock_type& lock, std::optional<effects>& due);
  std::exception_ptr post_runner() noexcept;
  [[gnu::noinline]] void reset_timer();
  [[gnu::noinline]] bool withdraw(task& added) noexcept;

  const queue_options options_;
  const run_loop run_loop_;
  const std::shared_ptr<context> context_;

  // Tasks share one reference to the engine, so that each spends only a plain pointer on it.
  std::atomic<std::int64_t> adopted_{0};
  task_slabs slabs_;

  spin_mutex mutex_;  // Guards all that follows, and the fall of `adopted_` to zero.
  queue_state state_;
  std::shared_ptr<engine> kept_for_tasks_;
  asio::any_io_executor executor_;
  std::optional<timer> timer_;
  instant timer_due_ = never;
  std::unique_ptr<update_listener> listener_;
};

}  // namespace weir::detail::inline WEIR_ABI
