#pragma once

// The waits that concern single tasks.

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <weir/detail/operation.hpp>
#include <weir/detail/task.hpp>
#include <weir/options.hpp>

namespace weir::detail::inline WEIR_ABI {

/// Observes one task, which it first adds to the queue, when there is room, if it is given options.
class task_wait : public operation, protected task_observer {
 protected:
  explicit task_wait(task& accepted);
  task_wait(std::shared_ptr<engine> queue, task_ref fresh, const task_options& options, on_cancel effect);

  void begin() noexcept override;
  void cancel() noexcept override;
  void give_up() noexcept override;
  void on_settled(queue_state& state, task& settled) override;
  [[nodiscard]] dependency depends_on() const noexcept override { return {task_.get()}; }
  [[nodiscard]] frame_use use_of_frame() const noexcept override { return {this}; }

  /// Under the lock: stops observing, and ends the wait.
  void finish(queue_state& state) noexcept;

  task_ref task_;

 private:
  std::optional<item_options> options_;  // Only if it adds the task.
};

/// `job::wait` and `task_queue::run`.
template <class T>
class result_wait final : public task_wait {
 public:
  explicit result_wait(task& accepted) : task_wait(accepted) {}
  result_wait(std::shared_ptr<engine> queue, task_ref fresh, const task_options& options)
      : task_wait(std::move(queue), std::move(fresh), options, on_cancel::stops_borrowing_tasks) {}

  result<T> take() noexcept { return static_cast<valued<T>&>(*task_).read(); }
};

/// `task_queue::add_when_room`.
class room_wait : public task_wait {
 public:
  room_wait(std::shared_ptr<engine> queue, task_ref fresh, const task_options& options)
      : task_wait(std::move(queue), std::move(fresh), options, on_cancel::gives_up) {}

 private:
  void on_admitted(queue_state& state, task& /*accepted*/) override { finish(state); }
};

template <class Job>
class job_wait final : public room_wait {
 public:
  using room_wait::room_wait;

  Job take() noexcept { return access::make<Job>(share(*task_)); }
};

/// `all_settled`. The tasks may be of different queues; it observes the first that has not settled.
class group_wait : public operation, private task_observer {
 protected:
  explicit group_wait(std::vector<task_ref> tasks);

  /// True for the first of `cancel` and `take`, which may then use the tasks while the other runs.
  bool claim_tasks() noexcept { return !are_tasks_claimed_.exchange(true); }

  std::vector<task_ref> tasks_;

 private:
  void begin() noexcept override { resume(); }
  void resume() noexcept override;
  void cancel() noexcept override;
  void give_up() noexcept override;
  void on_settled(queue_state& state, task& settled) override;
  [[nodiscard]] dependency depends_on() const noexcept override { return {observed()}; }
  [[nodiscard]] std::vector<engine*> other_queues() const override;

  [[nodiscard]] task* observed() const noexcept {
    return tasks_[cursor_.load(std::memory_order_relaxed)].get();
  }
  task* skip_settled() noexcept;

  std::atomic<std::size_t> cursor_{0};
  std::atomic<bool> given_up_{false};
  std::atomic<bool> are_tasks_claimed_{false};
};

template <class T>
class results_wait final : public group_wait {
 public:
  explicit results_wait(std::vector<task_ref> tasks) : group_wait(std::move(tasks)) {}

  std::vector<result<T>> take() {
    std::vector<result<T>> results;
    results.reserve(tasks_.size());
    const bool may_release = claim_tasks();
    for (task_ref& each : tasks_) {
      results.push_back(static_cast<valued<T>&>(*each).read());
      if (may_release) each.reset();  // While it is in the cache.
    }
    return results;
  }
};

}  // namespace weir::detail::inline WEIR_ABI
