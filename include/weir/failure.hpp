#pragma once

#include <exception>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include <weir/detail/cause.hpp>
#include <weir/detail/units.hpp>
#include <weir/error.hpp>

namespace weir {

namespace detail {
/// The library's door to the private parts of its public types.
struct access;
}  // namespace detail

/// Why a task has no value. Cheap to copy.
class failure {
 public:
  // No move operations, so that a failure is never empty.
  failure(const failure&) = default;
  failure& operator=(const failure&) = default;
  ~failure() = default;

  /// One of `errc`.
  [[nodiscard]] std::error_code code() const noexcept { return cause_->code; }

  /// The exception's `what()`, the text given to `fail`, or a description of the code.
  [[nodiscard]] std::string message() const;

  /// What the task threw, or null.
  [[nodiscard]] std::exception_ptr exception() const noexcept { return cause_->exception; }

  /// Throws the task's own exception if there is one, and `weir::error` otherwise.
  [[noreturn]] void rethrow() const;

 private:
  friend detail::access;
  template <class>
  friend class result;

  explicit failure(detail::cause_ptr cause) noexcept : cause_(std::move(cause)) {}

  detail::cause_ptr cause_;
};

/// A `task_failed` failure, retried if the queue retries.
[[nodiscard]] failure fail(std::string message);

/// A `task_failed` failure that is never retried, not even where it follows a timeout.
[[nodiscard]] failure fail_permanently(std::string message);

/// The same, for a call that was throttled but is unsafe to repeat: the queue pauses as for
/// `throttled(pause)`.
[[nodiscard]] failure fail_permanently(std::string message, detail::duration pause);

/// Says that the other side asked for less traffic. The queue pauses for `retry_after`, or for
/// `throttle::default_pause` without one, and then calls the task again.
[[nodiscard]] failure throttled(std::optional<detail::duration> retry_after = std::nullopt);

/// Says that the other side is away. The task's key or queue waits and tries one call at a time, for up to
/// `queue_options::outage_wait`. No retry is spent.
[[nodiscard]] failure outage(std::string message);

namespace detail {

struct access {
  template <class Public, class... Args>
  static Public make(Args&&... args) {
    return Public(std::forward<Args>(args)...);
  }

  static const cause_ptr& cause_in(const failure& failed) noexcept { return failed.cause_; }

  template <class Job>
  static auto& unclaimed_task(Job& job) {
    return job.unclaimed_task();
  }
};

}  // namespace detail
}  // namespace weir
