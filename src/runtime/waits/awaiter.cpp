#include <weir/detail/awaiter.hpp>

namespace weir::detail::inline WEIR_ABI {
namespace {

class coroutine_resumer final : public receiver {
 public:
  explicit coroutine_resumer(std::shared_ptr<std::atomic<void*>> suspended) noexcept
      : suspended_(std::move(suspended)) {}

  void deliver(operation& /*finished*/) override {
    if (void* address = suspended_->exchange(nullptr)) {
      std::coroutine_handle<>::from_address(address).resume();
    }
  }

 private:
  std::shared_ptr<std::atomic<void*>> suspended_;
};

}  // namespace

awaiter_base::~awaiter_base() {
  if (suspended_ && suspended_->exchange(nullptr) != nullptr) wait_->cancel_and_join();
}

void awaiter_base::await_suspend(std::coroutine_handle<> suspended) {
  if (!wait_) throw_misuse("weir: this wait has been awaited already");
  const auto shared = std::make_shared<std::atomic<void*>>(suspended.address());
  auto resumer = std::make_unique<coroutine_resumer>(shared);
  // The coroutine may resume on another thread, and destroy this object, before `start` returns.
  const std::shared_ptr<operation> wait = wait_;
  suspended_ = shared;
  try {
    wait->start(std::move(resumer), {}, {}, false);
  } catch (...) {
    shared->store(nullptr);  // It never began, so there is nothing to cancel.
    throw;
  }
}

}  // namespace weir::detail::inline WEIR_ABI
