#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <weir/failure.hpp>

namespace weir {

namespace detail {
[[noreturn]] void throw_misuse(const char* what);
}

/// A value or a `failure`, spelled like `std::expected`. Reading the side that is absent throws.
template <class T>
class [[nodiscard]] result;

template <>
class [[nodiscard]] result<void> {
 public:
  using value_type = void;

  /// A success.
  result() noexcept = default;
  result(const failure& failed) noexcept : failure_(failed) {}

  [[nodiscard]] bool has_value() const noexcept { return !failure_.cause_; }
  explicit operator bool() const noexcept { return has_value(); }

  /// On a failure, rethrows the task's own exception or throws `weir::error`.
  void value() const {
    if (!has_value()) failure_.rethrow();
  }
  void operator*() const { value(); }

  /// On a success, throws `std::logic_error`.
  [[nodiscard]] const failure& error() const {
    if (has_value()) detail::throw_misuse("weir::result::error() was called on a success");
    return failure_;
  }

 private:
  failure failure_{nullptr};
};

template <class T>
class [[nodiscard]] result {
 public:
  using value_type = T;

  /// A success holding `T{}`.
  result()
    requires std::default_initializable<T>
      : value_(std::in_place) {}

  template <class U = T>
    requires(!std::same_as<std::remove_cvref_t<U>, result> &&
             !std::same_as<std::remove_cvref_t<U>, failure> && std::is_convertible_v<U, T>)
  result(U&& value) : value_(std::in_place, std::forward<U>(value)) {}

  result(const failure& failed) noexcept : status_(failed) {}

  // Always noexcept, or a vector of results would copy a T that only claims to be copyable, such as a deque
  // of unique_ptr.
  result(result&&) noexcept = default;
  result(const result&) = default;
  result& operator=(result&&) noexcept(std::is_nothrow_move_assignable_v<std::optional<T>>) = default;
  result& operator=(const result&) = default;
  ~result() = default;

  [[nodiscard]] bool has_value() const noexcept { return value_.has_value(); }
  explicit operator bool() const noexcept { return has_value(); }

  /// On a failure, rethrows the task's own exception or throws `weir::error`.
  T& value() & { return checked(*this); }
  const T& value() const& { return checked(*this); }
  T&& value() && { return std::move(checked(*this)); }

  T& operator*() & { return value(); }
  const T& operator*() const& { return value(); }
  T&& operator*() && { return std::move(value()); }
  T* operator->() { return std::addressof(value()); }
  const T* operator->() const { return std::addressof(value()); }

  template <class U = std::remove_cv_t<T>>
  [[nodiscard]] T value_or(U&& fallback) const& {
    return value_ ? *value_ : static_cast<T>(std::forward<U>(fallback));
  }
  template <class U = std::remove_cv_t<T>>
  [[nodiscard]] T value_or(U&& fallback) && {
    return value_ ? std::move(*value_) : static_cast<T>(std::forward<U>(fallback));
  }

  /// On a success, throws `std::logic_error`.
  [[nodiscard]] const failure& error() const { return status_.error(); }

 private:
  template <class Self>
  static auto& checked(Self& self) {
    if (!self.value_) self.error().rethrow();
    return *self.value_;
  }

  std::optional<T> value_;
  result<void> status_;
};

}  // namespace weir
