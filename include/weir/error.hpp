#pragma once

#include <string>
#include <system_error>
#include <type_traits>

namespace weir {

/// Why a task has no value.
enum class errc {
  task_failed = 1,  ///< It threw, or returned `fail(...)`.
  invalid_task,     ///< It was empty, or its options were bad.
  closed,           ///< The queue was closed.
  queue_full,       ///< The backlog had no room.
  cancelled,        ///< It was cancelled, or its execution context was destroyed.
  timed_out,        ///< Its last attempt outlasted the timeout, or it waited longer than `max_wait`.
  throttled,        ///< The other side refused it beyond the bounds of `throttle`.
  would_deadlock,   ///< The wait could never have ended.
  unavailable,      ///< The other side, a store or a shared limit cannot be used; the message says why.
};

/// Makes `errc` convertible to `std::error_code`.
[[nodiscard]] std::error_code make_error_code(errc code) noexcept;

/// What weir throws in place of a value. `code()` is an `errc`.
class error : public std::system_error {
 public:
  explicit error(errc code);
  error(errc code, const std::string& message);

  /// The message alone, without the code's text appended.
  [[nodiscard]] const char* what() const noexcept override;

 private:
  std::runtime_error message_;  // A string whose copy cannot throw.
};

}  // namespace weir

template <>
struct std::is_error_code_enum<weir::errc> : std::true_type {};
