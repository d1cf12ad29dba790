#pragma once

#include <memory>

#include <weir/detail/entry.hpp>

namespace weir::detail {

/// Work of a policy that takes too long to do under the lock. It has its own copy of all that it reads.
class computation {
 public:
  virtual ~computation() = default;

  /// Takes milliseconds, needs no lock, and runs no user code.
  virtual void run() noexcept = 0;

  /// Whose limiter waits for it; null for the queue's. The scheduler keeps the key until then.
  key_state* key = nullptr;
};

}  // namespace weir::detail
