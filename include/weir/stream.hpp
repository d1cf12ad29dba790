#pragma once

#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include <weir/detail/launch.hpp>
#include <weir/detail/stream_waits.hpp>
#include <weir/result.hpp>

namespace weir::detail::inline WEIR_ABI {
template <class Inputs, class Fn>
class stream_reader;
}  // namespace weir::detail::inline WEIR_ABI

namespace weir::inline WEIR_ABI {

/// The result for the input at `index`, counted from 0.
template <class T>
struct stream_item {
  std::size_t index = 0;
  weir::result<T> result;
};

/// Results as they come; see `task_queue::stream`. Move-only. Destroying it cancels what is left without
/// waiting for that.
///
/// In blocking code it is a range of `stream_item<T>`. It can also be the input of another stream or of
/// `map`, and then nothing blocks.
template <class T>
class [[nodiscard]] stream {
 public:
  /// Reads each item with `next(weir::blocking)`, and not before it is needed.
  class iterator {
   public:
    using value_type = stream_item<T>;
    using difference_type = std::ptrdiff_t;

    explicit iterator(stream& items) noexcept : items_(&items) {}

    stream_item<T>& operator*() const { return *items_->current(); }
    stream_item<T>* operator->() const { return &*items_->current(); }
    iterator& operator++() {
      items_->current().reset();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !items_->current(); }

   private:
    stream* items_;
  };

  [[nodiscard]] iterator begin() noexcept {
    if (current_) (*current_).reset();  // An earlier loop has seen it.
    return iterator{*this};
  }
  [[nodiscard]] static std::default_sentinel_t end() noexcept { return {}; }

  /// Gives a `std::optional<stream_item<T>>`, empty at the end. The first call starts the work.
  /// A cancelled wait gives an item that reads `cancelled`. The stream goes on, and loses nothing.
  template <class Token = detail::default_token>
  [[nodiscard]] auto next(Token&& token = {}) {
    return detail::launch(make_item_wait(), std::forward<Token>(token));
  }

  /// Cancels what is left, drops unread results, and completes once every task has ended.
  /// It cannot itself be cancelled.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto stop(Token&& token = {}) {
    return detail::launch(handle_.make_stop_wait(), std::forward<Token>(token));
  }

 private:
  friend detail::access;
  template <class, class>
  friend class detail::stream_reader;

  explicit stream(detail::stream_handle handle) noexcept : handle_(std::move(handle)) {}

  [[nodiscard]] auto make_item_wait() const {
    return std::make_shared<detail::typed_item_wait<stream_item<T>, T>>(handle_.items());
  }

  std::optional<stream_item<T>>& current() {
    if (!current_) current_ = std::make_unique<std::optional<stream_item<T>>>();
    if (*current_) return *current_;
    if (std::optional<stream_item<T>> read = next(blocking)) current_->emplace(*std::move(read));
    return *current_;
  }

  detail::stream_handle handle_;
  // On the heap, so that a stream can be assigned whatever `T` is.
  std::unique_ptr<std::optional<stream_item<T>>> current_;
};

}  // namespace weir::inline WEIR_ABI
