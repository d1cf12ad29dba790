#pragma once

#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

#include <weir/detail/operation.hpp>
#include <weir/result.hpp>

namespace weir::detail::inline WEIR_ABI {

/// A wait that gives `result<T>` or, for `void`, an `exception_ptr`.
template <class T>
class answer : public operation {
 public:
  auto take() {
    if constexpr (std::is_void_v<T>) {
      if (*given_) return std::exception_ptr{};
      return std::make_exception_ptr(
          error(static_cast<errc>(given_->error().code().value()), given_->error().message()));
    } else {
      return *std::move(given_);
    }
  }

  /// Once, before the wait completes.
  void set(result<T> given) noexcept { given_.emplace(std::move(given)); }

 protected:
  using operation::operation;

 private:
  std::optional<result<T>> given_;
};

template <class T>
using answer_ptr = std::shared_ptr<answer<T>>;

}  // namespace weir::detail::inline WEIR_ABI
