#include <weir/sleep.hpp>

#include <mutex>
#include <optional>
#include <thread>

#include "runtime/execution/context.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

class sleep_wait final : public void_operation {
 public:
  explicit sleep_wait(ticks length) noexcept
      : void_operation(nullptr, on_cancel::gives_up), length_(length) {}

 private:
  void prepare(const asio::any_io_executor& of_caller) override {
    if (is_blocking()) return;
    const asio::any_io_executor executor = of_caller ? of_caller : work_executor();
    context_ = context::of(executor);
    timer_.emplace(context_->clock, executor);
  }

  void begin() noexcept override {
    if (is_blocking()) {
      std::this_thread::sleep_for(length_);
      return complete();
    }
    const std::scoped_lock lock{mutex_};
    due_ = after(context_->clock.now(), length_);
    set_timer();
  }

  void set_timer() {
    timer_->set(due_,
                [self = std::static_pointer_cast<sleep_wait>(shared_from_this())] { self->on_timer(); });
  }

  void on_timer() {
    {
      const std::scoped_lock lock{mutex_};
      if (timer_ && context_->clock.now() < due_) return set_timer();
    }
    if (disarm()) complete();
  }

  void cancel() noexcept override {
    if (!disarm()) return;
    error_ = errc::cancelled;
    complete();
  }

  void on_abandoned() noexcept override { cancel(); }

  // True for the first caller only.
  bool disarm() noexcept {
    const std::scoped_lock lock{mutex_};
    if (!timer_) return false;
    timer_->cancel();
    timer_.reset();
    return true;
  }

  ticks length_;
  std::shared_ptr<context> context_;
  std::mutex mutex_;  // Guards what follows.
  instant due_{};
  std::optional<timer> timer_;
};

}  // namespace

std::shared_ptr<void_operation> make_sleep(duration length) {
  return std::make_shared<sleep_wait>(to_ticks(length));
}

}  // namespace weir::detail::inline WEIR_ABI
