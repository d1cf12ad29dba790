#pragma once

#include <memory>
#include <utility>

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

 private:
  friend detail::access;

  explicit permit(detail::slot_ref slot) noexcept : slot_(std::move(slot)) {}

  detail::slot_ref slot_;
};

}  // namespace weir::inline WEIR_ABI

namespace weir::detail::inline WEIR_ABI {

/// `task_queue::acquire`.
class permit_wait final : public task_wait {
 public:
  permit_wait(std::shared_ptr<engine> queue, const task_options& options);

  result<permit> take() noexcept;

 private:
  void on_begun(task& granted) override;
  void resume() noexcept override { complete_unnested(); }
  void on_abandoned() noexcept override { cancel(); }

  slot_ref slot_;
};

}  // namespace weir::detail::inline WEIR_ABI
