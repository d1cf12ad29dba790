#pragma once

// What counts as a task, and the compile errors for what does not.

#include <functional>
#include <string_view>
#include <type_traits>

#include <weir/detail/asio.hpp>
#include <weir/detail/invoke_task.hpp>
#include <weir/detail/type_tests.hpp>

// Declared and not included, since a program that uses them has included them.
#ifdef WEIR_USE_BOOST
namespace boost::asio::experimental {
#else
namespace asio::experimental {
#endif
template <typename... Ops>
class parallel_group;
#if WEIR_ASIO_VERSION < 102400
template <typename T>
struct is_deferred;
#endif
}  // namespace asio::experimental

#if WEIR_ASIO_VERSION >= 102400
#include WEIR_ASIO_HEADER(deferred.hpp)
#endif

namespace weir::detail::inline WEIR_ABI {

template <class Returned>
struct outcome_of : std::type_identity<Returned> {};
template <class T, class Executor>
struct outcome_of<asio::awaitable<T, Executor>> : std::type_identity<T> {};

/// Work that has been described, and that nothing has started.
template <class T>
concept unstarted_work =
#if WEIR_ASIO_VERSION >= 102400
    asio::is_deferred<T>::value ||
#else
    asio::experimental::is_deferred<T>::value ||
#endif
    is_a<T, asio::experimental::parallel_group> || requires { typename T::sender_concept; } ||
    requires { typename T::is_sender; } || requires { typename T::completion_signatures; } ||
    requires { T::sends_done; };

template <class T>
concept unfinished_work = is_a<T, job> || standard_awaitable<T> || requires(T& handle) {
  handle.wait_for(ticks{});
} || requires(T& handle) { handle.joinable(); } || requires { typename T::promise_type; };

/// Describes a call of `F`. Where that is no task, it stays well-formed, so that one error is all there is.
template <class F, class... Args>
struct task_traits {
  using returned = std::remove_cvref_t<decltype(detail::invoke_task(
      std::declval<F&>(), std::declval<attempt&>(), std::declval<Args&>()...))>;
  using outcome = typename outcome_of<returned>::type;
  using value = typename value_in<outcome>::type;

  static constexpr bool is_callable = callable_with<F, Args&...>;
  static constexpr bool is_coroutine = is_a<returned, asio::awaitable>;
  static constexpr bool has_usual_executor =
      !is_coroutine || std::is_same_v<returned, asio::awaitable<outcome>>;
  static constexpr bool is_valid =
      is_callable && has_usual_executor && !unfinished_work<value> && !unstarted_work<value>;

  static_assert(
      !is_a<F, asio::awaitable>,
      "weir: pass a function that makes the awaitable, not the awaitable: [=] { return fetch(id); }");
  static_assert(is_callable || is_a<F, asio::awaitable> || sizeof...(Args) != 0,
                "weir: a task must be callable with no arguments, a std::stop_token or a weir::attempt&.");
  static_assert(is_callable || is_a<F, asio::awaitable> || sizeof...(Args) == 0,
                "weir: fn cannot take the range's element. It must be callable as fn(input), with input an "
                "lvalue, and may take a std::stop_token or a weir::attempt& after it. Take a move-only input "
                "by reference.");
  static_assert(has_usual_executor,
                "weir: a coroutine task must return asio::awaitable<T>, with no executor type.");
  static_assert(!unfinished_work<value>,
                "weir: this task returns a handle on unfinished work, such as a future or a job, which would "
                "defeat the limit. Wait for it inside the task, and return its value.");
  static_assert(!unstarted_work<value> || unfinished_work<value>,
                "weir: this task returns a deferred operation or a sender, which nothing would start. "
                "Pass asio::use_awaitable to the operation, or wait for it inside the task.");
};

template <class F, class... Args>
using value_of = typename task_traits<std::decay_t<F>, Args...>::value;

template <class F>
bool is_empty_callable(const F& callable) noexcept {
  if constexpr (std::is_pointer_v<F> || std::is_member_pointer_v<F> || is_a<F, std::function>) {
    return callable == nullptr;
  } else if constexpr (is_a<F, std::reference_wrapper>) {
    return detail::is_empty_callable(callable.get());
  } else {
    return false;
  }
}

template <class F>
consteval bool can_be_kept() {
  constexpr bool can = std::is_constructible_v<std::decay_t<F>, F> || is_a<std::decay_t<F>, asio::awaitable>;
  static_assert(can, "weir: this callable cannot be copied. Pass it with std::move or std::ref.");
  return can;
}

#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 13
template <class F>
consteval bool is_closure() {
  return !std::is_move_assignable_v<F> &&
         std::string_view{__PRETTY_FUNCTION__}.find("<lambda") != std::string_view::npos;
}

/// GCC 12 copies the members of a temporary closure or aggregate bitwise, and destroys them twice, when it
/// is written inside a co_await expression (GCC bug 99576). `F` is as a forwarding reference deduces it.
template <class F, class Token>
inline constexpr bool gcc12_would_corrupt =
    is_a<std::decay_t<Token>, asio::use_awaitable_t> && !std::is_reference_v<F> &&
    !std::is_trivially_destructible_v<F> && (is_closure<F>() || std::is_aggregate_v<F>);
#else
template <class F, class Token>
inline constexpr bool gcc12_would_corrupt = false;
#endif

template <class F, class Token>
constexpr void guard_against_gcc12() noexcept {
  static_assert(
      !gcc12_would_corrupt<F, Token>,
      "weir: GCC 12 corrupts the captures of a lambda written inside co_await. Name the lambda first: "
      "auto task = [text] { ... }; co_await queue.run(task); Pass a move-only one as std::ref(task).");
}

}  // namespace weir::detail::inline WEIR_ABI
