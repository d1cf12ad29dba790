#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include <weir/attempt.hpp>
#include <weir/detail/task_waits.hpp>
#include <weir/result.hpp>

namespace weir::detail::inline WEIR_ABI {

struct release_slot {
  void operator()(task* holder) const noexcept;
};

/// A counted reference to a permit's task, which also frees the slot.
using slot_ref = std::unique_ptr<task, release_slot>;

}  // namespace weir::detail::inline WEIR_ABI

namespace weir::inline WEIR_ABI {

/// A slot of a queue, held until this is destroyed or released, on any thread. It may outlive the queue.
class [[nodiscard]] permit {
 public:
  /// Holds nothing.
  permit() noexcept = default;

  /// Frees the slot. Can be repeated.
  void release() noexcept { slot_.reset(); }

  /// Frees the slot, and tells the queue how the work failed. `throttled(...)` and `outage(...)` hold back
  /// the work that follows, as they do when a task returns them.
  void release(const failure& failed) noexcept;

  /// As those of `attempt`. They throw `std::logic_error` if this holds nothing.
  [[nodiscard]] std::size_t slot() const { return held().slot(); }
  void report(const quota& stated) { held().report(stated); }
  void set_cost(detail::integer cost) { held().set_cost(cost); }

 private:
  friend detail::access;

  explicit permit(detail::slot_ref slot) noexcept : slot_(std::move(slot)) {}

  [[nodiscard]] attempt& held() const;

  detail::slot_ref slot_;
};

}  // namespace weir::inline WEIR_ABI

namespace weir::detail::inline WEIR_ABI {

/// `task_queue::try_acquire`.
result<permit> try_acquire(const std::shared_ptr<engine>& queue, const task_options& options);

/// `task_queue::acquire`.
class permit_wait final : public task_wait {
 public:
  permit_wait(const std::shared_ptr<engine>& queue, const task_options& options);

  result<permit> take() noexcept;

 private:
  void on_begun(queue_state& state, task& granted) override;
  void resume() noexcept override { complete_unnested(); }
  void on_abandoned() noexcept override { cancel(); }

  slot_ref slot_;
};

}  // namespace weir::detail::inline WEIR_ABI
