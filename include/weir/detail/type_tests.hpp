#pragma once

// Questions about types that need neither Asio nor a queue.

#include <type_traits>
#include <utility>

#include <weir/result.hpp>

namespace weir::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_a<Template<Args...>, Template> = true;

/// False, but only once a template is instantiated. For a `static_assert` that names a mistake.
template <class...>
inline constexpr bool always_false = false;

/// The `T` of the `result<T>` of a task that returns, or whose coroutine returns, `Returned`.
template <class Returned>
struct value_in : std::type_identity<Returned> {};
template <class T>
struct value_in<result<T>> : std::type_identity<T> {};
template <>
struct value_in<failure> : std::type_identity<void> {};

/// What `co_await` makes of its operand in a coroutine that has no `await_transform`.
template <class T>
decltype(auto) awaiter_of(T&& operand) {
  if constexpr (requires { std::forward<T>(operand).operator co_await(); }) {
    return std::forward<T>(operand).operator co_await();
  } else if constexpr (requires { operator co_await(std::forward<T>(operand)); }) {
    return operator co_await(std::forward<T>(operand));
  } else {
    return std::forward<T>(operand);
  }
}

template <class T>
using awaiter_type = std::remove_reference_t<decltype(detail::awaiter_of(std::declval<T>()))>;

template <class T>
concept standard_awaitable = std::is_class_v<T> && requires(awaiter_type<T>& awaiter) {
  awaiter.await_ready();
  awaiter.await_resume();
};

template <standard_awaitable T>
using await_result = std::remove_cvref_t<decltype(std::declval<awaiter_type<T>&>().await_resume())>;

}  // namespace weir::detail
