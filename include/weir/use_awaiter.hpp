#pragma once

namespace weir {

/// The type of `weir::use_awaiter`.
struct use_awaiter_t {
  explicit use_awaiter_t() = default;
};

/// A completion token for weir's waits, for any coroutine type other than Asio's own. The wait begins at
/// `co_await`, and the coroutine resumes on the queue's executor.
inline constexpr use_awaiter_t use_awaiter{};

}  // namespace weir
