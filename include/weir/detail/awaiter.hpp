#pragma once

#include <atomic>
#include <coroutine>
#include <exception>
#include <memory>
#include <type_traits>
#include <utility>

#include <weir/detail/operation.hpp>

namespace weir::detail::inline WEIR_ABI {

/// The untyped part of `awaiter`. It is destroyed before the locals of its coroutine, which tasks may use.
class awaiter_base {
 public:
  explicit awaiter_base(std::shared_ptr<operation> wait) noexcept : wait_(std::move(wait)) {}
  awaiter_base(awaiter_base&&) noexcept = default;
  awaiter_base& operator=(awaiter_base&&) = delete;
  ~awaiter_base();

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): the compiler calls it on the awaiter.
  [[nodiscard]] bool await_ready() const noexcept { return false; }
  void await_suspend(std::coroutine_handle<> suspended);

 protected:
  std::shared_ptr<operation> wait_;

 private:
  /// The address of the coroutine, until it is resumed or destroyed.
  std::shared_ptr<std::atomic<void*>> suspended_;
};

/// What a wait returns for `use_awaiter`.
template <class Operation>
class [[nodiscard]] awaiter : public awaiter_base {
 public:
  using awaiter_base::awaiter_base;

  auto await_resume() {
    const auto finished = std::static_pointer_cast<Operation>(std::move(wait_));
    wait_.reset();
    if constexpr (std::is_same_v<decltype(finished->take()), std::exception_ptr>) {
      if (const std::exception_ptr failed = finished->take()) std::rethrow_exception(failed);
    } else {
      return finished->take();
    }
  }
};

}  // namespace weir::detail::inline WEIR_ABI
