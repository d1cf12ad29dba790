#pragma once

// The waits that a dispatcher keeps. Whoever takes one off its list, under the dispatcher's lock, ends it
// after unlocking.

#include <memory>
#include <utility>

#include <weir/durable_queue.hpp>

#include "durable/tracked_item.hpp"

namespace weir::detail::inline WEIR_ABI {

/// `durable_queue::run`.
class run_wait final : public answer<outcome> {
 public:
  run_wait(std::shared_ptr<dispatcher> driver, item_ptr wanted, std::shared_ptr<item_work> work);

  void end(result<outcome> given) noexcept;

  /// The task that makes this wait, if it is one of the same task queue.
  [[nodiscard]] const task* waiting_task() const noexcept { return waiting_task_; }

  // The dispatcher's lock guards these.
  item_ptr item;
  /// Keeps alive the task that the task queue has been told this wait depends on.
  std::shared_ptr<task> awaited_task;

 private:
  [[nodiscard]] result<void> check() const;
  void begin() noexcept override;
  void cancel() noexcept override;
  void on_abandoned() noexcept override { cancel(); }
  void resume() noexcept override;

  const std::shared_ptr<dispatcher> driver_;
  std::shared_ptr<item_work> work_;
  const task* waiting_task_ = nullptr;
};

/// `durable_queue::on_idle` and `stop`.
class drain_wait final : public answer<void> {
 public:
  drain_wait(std::shared_ptr<dispatcher> driver, bool stops);

  void end(result<void> given) noexcept;

 private:
  void begin() noexcept override;
  void cancel() noexcept override;
  void on_abandoned() noexcept override { cancel(); }

  const std::shared_ptr<dispatcher> driver_;
  const bool stops_;
};

}  // namespace weir::detail::inline WEIR_ABI
