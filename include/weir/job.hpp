#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <weir/blocking.hpp>
#include <weir/detail/launch.hpp>
#include <weir/detail/task_waits.hpp>
#include <weir/result.hpp>
#include <weir/use_awaiter.hpp>

namespace weir::inline WEIR_ABI {

/// The handle on a task that was given to a queue. It may outlive the queue.
///
/// Dropping it lets the task run on; a failure that nobody read then goes to `on_unobserved_failure`.
template <class T>
class [[nodiscard]] job {
 public:
  /// An empty job, as one is after `detach` or a move.
  job() noexcept = default;

  /// Gives the `result<T>`. Throws `std::logic_error` on a second wait, and on an empty job.
  /// Cancelling the wait cancels the task, and completes once that has ended.
  template <class Token = detail::default_token>
  [[nodiscard]] auto wait(Token&& token = {}) & {
    detail::task& awaited = *unclaimed_task();
    if constexpr (std::is_same_v<std::decay_t<Token>, blocking_t>) {
      // If this throws, the job can still be waited for.
      if (!ready()) std::make_shared<detail::result_wait<T>>(awaited)->block();
      is_claimed_ = true;
      return static_cast<detail::valued<T>&>(awaited).read();
    } else {
      auto waiting = std::make_shared<detail::result_wait<T>>(awaited);
      is_claimed_ = true;
      return detail::launch(std::move(waiting), std::forward<Token>(token));
    }
  }

  template <class Token = detail::default_token>
  auto wait(Token&& token = {}) && {
    static_assert(detail::always_false<Token>,
                  "weir: wait() needs a named job: auto job = queue.add(task); co_await job.wait(); "
                  "To add and wait in one step, use queue.run(task).");
    return wait(std::forward<Token>(token));
  }

  /// `co_await job` is `co_await job.wait(weir::use_awaiter)`.
  [[nodiscard]] auto operator co_await() { return wait(use_awaiter); }

  /// Blocks, and returns the value or throws as `result::value` does.
  T get() { return wait(blocking).value(); }

  /// Whether the task has settled.
  [[nodiscard]] bool ready() const noexcept {
    return task_ && task_->settled.load(std::memory_order_acquire);
  }

  /// Settles the task as cancelled if it has not been called, and asks it to stop if it is running.
  void cancel() noexcept {
    if (task_) detail::cancel(*task_);
  }

  /// Lets the task run on, and leaves this job empty.
  void detach() noexcept { task_.reset(); }

 private:
  friend detail::access;

  explicit job(detail::task_ref task) noexcept : task_(std::move(task)) {}

  detail::task_ref& unclaimed_task() {
    if (!task_) detail::throw_misuse("weir: this job is empty: it was moved from or detached");
    if (is_claimed_) detail::throw_misuse("weir: this job has been waited for already");
    return task_;
  }

  detail::task_ref task_;
  bool is_claimed_ = false;
};

}  // namespace weir::inline WEIR_ABI
