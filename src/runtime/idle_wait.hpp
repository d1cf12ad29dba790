#pragma once

#include <memory>
#include <utility>

#include <weir/detail/operation.hpp>

#include "runtime/section.hpp"

namespace weir::detail::inline WEIR_ABI {

/// `task_queue::on_idle`.
class idle_wait final : public void_operation {
 public:
  explicit idle_wait(std::shared_ptr<engine> queue) noexcept
      : void_operation(std::move(queue), on_cancel::gives_up) {}

 private:
  void begin() noexcept override {
    const section locked{*engine_};
    if (engine_->runner_behind(*this) == nullptr) return engine_->wake_when_idle(*this);
    error_ = errc::would_deadlock;
    engine_->wake(*this);
  }

  void cancel() noexcept override {
    const section locked{*engine_};
    if (!is_suspended) return;
    error_ = errc::cancelled;
    engine_->wake(*this);
  }
};

}  // namespace weir::detail::inline WEIR_ABI
