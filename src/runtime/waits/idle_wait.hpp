#pragma once

#include <memory>
#include <utility>

#include <weir/detail/operation.hpp>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

/// `task_queue::on_idle`.
class idle_wait final : public void_operation {
 public:
  explicit idle_wait(std::shared_ptr<engine> queue) noexcept
      : void_operation(std::move(queue), on_cancel::gives_up) {}

 private:
  void begin() noexcept override {
    engine_->update([&](queue_state& state) {
      if (state.nested.runner_behind(*this) == nullptr) return state.wake_when_idle(*this);
      error_ = errc::would_deadlock;
      state.wake(*this);
    });
  }

  void cancel() noexcept override {
    engine_->update([&](queue_state& state) {
      if (!is_suspended) return;
      error_ = errc::cancelled;
      state.wake(*this);
    });
  }
};

}  // namespace weir::detail::inline WEIR_ABI
