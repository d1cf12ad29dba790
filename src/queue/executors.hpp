#pragma once

// What weir can learn of an executor from its type.

#include <cstdint>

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
};

/// A lane on one of Asio's own contexts, the executor itself if it is a strand, and a new strand otherwise.
serial_executor make_serial(const asio::any_io_executor& executor, lane_pool& lanes);

/// What it would do to the executor if the calling thread blocked.
enum class blockage : std::uint8_t {
  harmless,
  takes_a_thread,  // It may have others.
  stops_it,
};

blockage blockage_of(const asio::any_io_executor& executor);

}  // namespace weir::detail::inline WEIR_ABI
