#pragma once

namespace weir {

/// The type of `weir::blocking`.
struct blocking_t {
  explicit blocking_t() = default;
};

/// A completion token for weir's operations: blocks the calling thread and returns the value.
/// Throws `would_deadlock` on the only thread that could do the work.
inline constexpr blocking_t blocking{};

}  // namespace weir
