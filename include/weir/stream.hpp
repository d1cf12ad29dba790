#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include <weir/detail/launch.hpp>
#include <weir/detail/stream_waits.hpp>
#include <weir/result.hpp>

namespace weir::inline WEIR_ABI {

/// The result for the input at `index`, counted from 0.
template <class T>
struct stream_item {
  std::size_t index = 0;
  weir::result<T> result;
};

/// Results as they come; see `task_queue::stream`. Move-only. Destroying it cancels what is left without
/// waiting for that.
template <class T>
class [[nodiscard]] stream {
 public:
  /// Gives a `std::optional<stream_item<T>>`, empty at the end. The first call starts the work.
  /// A cancelled wait gives an empty one too; the stream goes on, and loses nothing.
  template <class Token = detail::default_token>
  [[nodiscard]] auto next(Token&& token = {}) {
    return detail::launch(std::make_shared<detail::typed_item_wait<stream_item<T>, T>>(handle_.items()),
                          std::forward<Token>(token));
  }

  /// Cancels what is left, drops unread results, and completes once every task has ended.
  /// It cannot itself be cancelled.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto stop(Token&& token = {}) {
    return detail::launch(handle_.make_stop_wait(), std::forward<Token>(token));
  }

 private:
  friend detail::access;

  explicit stream(detail::stream_handle handle) noexcept : handle_(std::move(handle)) {}

  detail::stream_handle handle_;
};

}  // namespace weir::inline WEIR_ABI
