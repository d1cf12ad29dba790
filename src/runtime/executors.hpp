#pragma once

// What weir can learn of an executor from its type.

#include <cstddef>

#include <weir/detail/asio.hpp>

namespace weir::detail::inline WEIR_ABI {

class lane;
class lane_pool;

/// The executor for a queue that is given `given`: holding no work, and out of a task's lane, so that a
/// queue made inside a task is as parallel as its parent.
asio::any_io_executor executor_for_queue(const asio::any_io_executor& given);

struct serial_executor {
  asio::any_io_executor executor;
  lane* rented = nullptr;
  /// For a strand, in place of a lane.
  bool (*is_running_here)(const asio::any_io_executor&) = nullptr;
};

/// A lane on one of Asio's own contexts, the executor itself if it is a strand, and a new strand otherwise.
serial_executor make_serial(const asio::any_io_executor& executor, lane_pool& lanes);

/// What the calling thread is to an executor.
struct thread_share {
  static constexpr std::size_t unknown = 0;

  bool runs_it = false;
  /// How many threads can run it, if this is one of them.
  std::size_t threads = unknown;
};

thread_share share_of_this_thread(const asio::any_io_executor& executor);

}  // namespace weir::detail::inline WEIR_ABI
