#pragma once

// Values that stand for a failure: a set error code, or an `expected` that holds an error.

#include <concepts>
#include <string>
#include <system_error>
#include <type_traits>

#include <weir/failure.hpp>

namespace weir::detail {

/// Those of the standard library and of Boost.
template <class T>
concept error_code_like = requires(const T& code) {
  code.category();
  code.value();
  { code.message() } -> std::convertible_to<std::string>;
  static_cast<bool>(code);
};

template <class T>
concept expected_like = requires(const T& outcome) {
  typename T::error_type;
  { outcome.has_value() } -> std::same_as<bool>;
  outcome.error();
};

template <class Error>
cause_ptr cause_of_error(const Error& given) {
  if constexpr (std::is_same_v<Error, failure>) {
    return access::cause_in(given);
  } else if constexpr (std::is_class_v<Error> && std::is_constructible_v<std::string, const Error&>) {
    return cause_of(errc::task_failed, std::string{given});
  } else if constexpr (requires { std::string{given.message()}; }) {
    return cause_of(errc::task_failed, std::string{given.message()});
  } else if constexpr (requires { std::string{given.what()}; }) {
    return cause_of(errc::task_failed, std::string{given.what()});
  } else if constexpr (std::is_same_v<Error, std::errc> || std::is_error_code_enum_v<Error>) {
    return cause_of(errc::task_failed, make_error_code(given).message());
  } else {
    return cause_of(errc::task_failed, "the task returned an error");
  }
}

/// Null if the value stands for none.
template <class T>
  requires error_code_like<T> || expected_like<T>
cause_ptr failure_in(const T& returned) {
  if constexpr (error_code_like<T>) {
    return returned ? detail::cause_of_error(returned) : nullptr;
  } else {
    return returned.has_value() ? nullptr : detail::cause_of_error(returned.error());
  }
}

}  // namespace weir::detail
