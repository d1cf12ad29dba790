#pragma once

// Calls a user's callable with the arguments that it takes.

#include <functional>
#include <stop_token>
#include <type_traits>

#include <weir/attempt.hpp>
#include <weir/detail/external_wait.hpp>
#include <weir/detail/type_tests.hpp>

namespace weir::inline WEIR_ABI {
template <class T>
class job;
}  // namespace weir::inline WEIR_ABI

namespace weir::detail::inline WEIR_ABI {

template <class F, class... Args>
concept takes_stop_token = std::is_invocable_v<F&, Args..., const std::stop_token&>;

template <class F, class... Args>
concept can_see_a_stop = takes_stop_token<F, Args...> || std::is_invocable_v<F&, Args..., attempt&>;

template <class F, class... Args>
concept callable_with = can_see_a_stop<F, Args...> || std::is_invocable_v<F&, Args...>;

/// Another library's task type. A job is left out, since its work runs outside the task's slot.
template <class T>
concept foreign_awaitable = !is_a<T, asio::awaitable> && !is_a<T, job> && standard_awaitable<T>;

/// Gives nothing if the callable cannot be called, so that `task_traits` can say why.
template <class F, class... Args>
decltype(auto) invoke_as_declared(F& callable, [[maybe_unused]] attempt& now, Args&... args) {
  if constexpr (takes_stop_token<F, Args&...>) {
    return std::invoke(callable, args..., now.stop_token());
  } else if constexpr (can_see_a_stop<F, Args&...>) {
    return std::invoke(callable, args..., now);
  } else if constexpr (std::is_invocable_v<F&, Args&...>) {
    return std::invoke(callable, args...);
  }
}

/// Every awaitable comes back as one of Asio's.
template <class F, class... Args>
decltype(auto) invoke_task(F& callable, attempt& now, Args&... args) {
  if constexpr (foreign_awaitable<decltype(detail::invoke_as_declared(callable, now, args...))>) {
    return detail::adapt_awaitable(detail::invoke_as_declared(callable, now, args...));
  } else {
    return detail::invoke_as_declared(callable, now, args...);
  }
}

}  // namespace weir::detail::inline WEIR_ABI
