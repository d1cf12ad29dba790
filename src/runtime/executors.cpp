#include "runtime/executors.hpp"

#include <typeinfo>

#include "runtime/lane.hpp"

#include WEIR_ASIO_HEADER(io_context.hpp)
#include WEIR_ASIO_HEADER(strand.hpp)
#include WEIR_ASIO_HEADER(thread_pool.hpp)

namespace weir::detail::inline WEIR_ABI {
namespace {

using io_executor = asio::io_context::executor_type;
using pool_executor = asio::thread_pool::executor_type;

// Old Asio's `target` does not check the type.
template <class Executor>
const Executor* as(const asio::any_io_executor& erased) {
  return erased.target_type() == typeid(Executor) ? erased.target<Executor>() : nullptr;
}

// Returns false if it is not a strand of a type that we know.
template <class Visitor>
bool visit_strand(const asio::any_io_executor& erased, Visitor visit) {
  const auto found = [&](const auto* strand) {
    if (strand != nullptr) visit(*strand);
    return strand != nullptr;
  };
  return found(as<asio::strand<io_executor>>(erased)) || found(as<asio::strand<pool_executor>>(erased)) ||
         found(as<asio::strand<asio::any_io_executor>>(erased));
}

template <class Executor>
serial_executor in_lane(const Executor& underlying, lane_pool& lanes) {
  lane& rented = lanes.rent();
  return {lane_executor{rented, underlying}, &rented};
}

}  // namespace

asio::any_io_executor executor_for_queue(const asio::any_io_executor& given) {
  asio::any_io_executor plain = asio::prefer(given, asio::execution::outstanding_work_t::untracked,
                                             asio::execution::blocking_t::possibly);
  if (const auto* serial = as<lane_executor<io_executor>>(plain)) return serial->underlying();
  if (const auto* serial = as<lane_executor<pool_executor>>(plain)) return serial->underlying();
  return plain;
}

serial_executor make_serial(const asio::any_io_executor& executor, lane_pool& lanes) {
  if (const auto* io = as<io_executor>(executor)) return in_lane(*io, lanes);
  if (const auto* pool = as<pool_executor>(executor)) return in_lane(*pool, lanes);
  serial_executor serial{executor};
  const auto learn_type = [&]<class Strand>(const Strand& /*strand*/) {
    serial.is_running_here = [](const asio::any_io_executor& erased) {
      return erased.target<Strand>()->running_in_this_thread();
    };
  };
  return visit_strand(executor, learn_type) ? serial : make_serial(asio::make_strand(executor), lanes);
}

thread_share share_of_this_thread(const asio::any_io_executor& executor) {
  if (const auto* io = as<io_executor>(executor)) return {io->running_in_this_thread()};
  if (const auto* pool = as<pool_executor>(executor); pool != nullptr && pool->running_in_this_thread()) {
    return {true, asio::query(*pool, asio::execution::occupancy)};
  }
  thread_share share;
  visit_strand(executor, [&](const auto& strand) {
    share = strand.running_in_this_thread()
                ? thread_share{true, 1}
                : share_of_this_thread(executor_for_queue(strand.get_inner_executor()));
  });
  return share;
}

}  // namespace weir::detail::inline WEIR_ABI
