#pragma once

// What weir can learn of an executor from its type.

#include <cstddef>

#include <weir/detail/asio.hpp>

#include "runtime/execution/serializer.hpp"

namespace weir::detail::inline WEIR_ABI {

/// The executor for a queue that is given `given`. It holds no work. A task's serial executor is unwrapped,
/// so that a queue made inside a task is as parallel as its parent.
asio::any_io_executor executor_for_queue(const asio::any_io_executor& given);

/// The serial executor of one worker.
struct worker_executor {
  [[nodiscard]] bool is_running_here() const noexcept {
    return serial != nullptr ? serial->is_held_here() : is_in_strand(executor);
  }

  asio::any_io_executor executor;
  serializer* serial = nullptr;  // Null for a strand.
  bool (*is_in_strand)(const asio::any_io_executor&) = nullptr;
};

/// Uses a serializer on one of Asio's own contexts, the executor itself if it is a strand, and a new strand
/// otherwise.
worker_executor make_worker_executor(const asio::any_io_executor& executor, serializer_pool& serializers);

/// What the calling thread is to an executor.
struct thread_role {
  static constexpr std::size_t unknown = 0;

  bool runs_it = false;
  /// How many threads can run it, if this is one of them.
  std::size_t threads = unknown;
};

thread_role role_of_this_thread(const asio::any_io_executor& executor);

}  // namespace weir::detail::inline WEIR_ABI
