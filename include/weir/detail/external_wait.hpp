#pragma once

// How a task waits for work that runs outside Asio: a callback, or another library's coroutine.

#include <atomic>
#include <coroutine>
#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <weir/detail/launch.hpp>
#include <weir/detail/operation.hpp>
#include <weir/detail/type_tests.hpp>

namespace weir::detail::inline WEIR_ABI {

/// Ends once it has begun and `finish` has been called, in either order. It cannot be cancelled, since the
/// work must keep its slot for as long as it runs.
class external_wait : public operation {
 public:
  external_wait() noexcept : operation(nullptr, on_cancel::stops_tasks) {}

  /// Once, from any thread.
  void finish() noexcept { arrive(); }
  [[nodiscard]] static std::exception_ptr take() noexcept { return nullptr; }

 private:
  void begin() noexcept override { arrive(); }
  void cancel() noexcept override {}
  void arrive() noexcept {
    if (has_one_arrived_.exchange(true, std::memory_order_acq_rel)) complete();
  }

  std::atomic<bool> has_one_arrived_{false};
};

/// Holds what the work gave: a `T`, a `result<T>`, nothing for `void`, or an exception.
template <class Outcome>
struct external_outcome final : external_wait {
  std::optional<std::conditional_t<std::is_void_v<Outcome>, bool, Outcome>> given;
  std::exception_ptr thrown;
};

template <class Outcome>
asio::awaitable<Outcome> receive_outcome(std::shared_ptr<external_outcome<Outcome>> from) {
  co_await asio::this_coro::throw_if_cancelled(false);  // It waits even if the task has been asked to stop.
  asio::awaitable<void> finished = detail::launch(std::shared_ptr<external_wait>{from}, asio::use_awaitable);
  co_await std::move(finished);
  if (from->thrown) std::rethrow_exception(std::exchange(from->thrown, nullptr));
  if constexpr (!std::is_void_v<Outcome>) co_return *std::move(from->given);
}

/// A coroutine that starts at once, may await anything, and destroys itself at its end.
struct detached_coroutine {
  struct promise_type {
    // NOLINTBEGIN(readability-convert-member-functions-to-static): the compiler calls them on the promise.
    [[nodiscard]] detached_coroutine get_return_object() const noexcept { return {}; }
    [[nodiscard]] std::suspend_never initial_suspend() const noexcept { return {}; }
    [[nodiscard]] std::suspend_never final_suspend() const noexcept { return {}; }
    void return_void() const noexcept {}
    void unhandled_exception() const noexcept { std::terminate(); }
    // NOLINTEND(readability-convert-member-functions-to-static)
  };
};

template <class Awaitable, class Outcome>
detached_coroutine forward_outcome(Awaitable work, std::shared_ptr<external_outcome<Outcome>> to) {
  try {
    Awaitable own = std::move(work);  // Destroyed before the task can end.
    if constexpr (std::is_void_v<Outcome>) {
      co_await std::move(own);
    } else {
      Outcome given = co_await std::move(own);
      to->given.emplace(std::move(given));
    }
  } catch (...) {
    to->thrown = std::current_exception();
  }
  to->finish();
}

/// Starts to await another library's awaitable, and gives one of Asio's for its outcome.
template <standard_awaitable Awaitable>
asio::awaitable<await_result<Awaitable>> adapt_awaitable(Awaitable work) {
  using outcome = await_result<Awaitable>;
  auto wait = std::make_shared<external_outcome<outcome>>();
  detail::forward_outcome(std::move(work), wait);
  return detail::receive_outcome(std::move(wait));
}

}  // namespace weir::detail::inline WEIR_ABI
