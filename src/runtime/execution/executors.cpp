#include "runtime/execution/executors.hpp"

#include <typeinfo>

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
worker_executor serialized(const Executor& underlying, serializer_pool& serializers) {
  serializer& serial = serializers.acquire();
  return {serial_executor{serial, underlying}, &serial};
}

}  // namespace

asio::any_io_executor executor_for_queue(const asio::any_io_executor& given) {
  asio::any_io_executor plain = asio::prefer(given, asio::execution::outstanding_work_t::untracked,
                                             asio::execution::blocking_t::possibly);
  if (const auto* serial = as<serial_executor<io_executor>>(plain)) return serial->underlying();
  if (const auto* serial = as<serial_executor<pool_executor>>(plain)) return serial->underlying();
  return plain;
}

worker_executor make_worker_executor(const asio::any_io_executor& executor, serializer_pool& serializers) {
  if (const auto* io = as<io_executor>(executor)) return serialized(*io, serializers);
  if (const auto* pool = as<pool_executor>(executor)) return serialized(*pool, serializers);
  worker_executor serial{executor};
  const auto learn_type = [&]<class Strand>(const Strand& /*strand*/) {
    serial.is_in_strand = [](const asio::any_io_executor& erased) {
      return erased.target<Strand>()->running_in_this_thread();
    };
  };
  return visit_strand(executor, learn_type) ? serial
                                            : make_worker_executor(asio::make_strand(executor), serializers);
}

thread_role role_of_this_thread(const asio::any_io_executor& executor) {
  if (const auto* io = as<io_executor>(executor)) return {io->running_in_this_thread()};
  if (const auto* pool = as<pool_executor>(executor); pool != nullptr && pool->running_in_this_thread()) {
    return {true, asio::query(*pool, asio::execution::occupancy)};
  }
  thread_role role;
  visit_strand(executor, [&](const auto& strand) {
    role = strand.running_in_this_thread()
               ? thread_role{true, 1}
               : role_of_this_thread(executor_for_queue(strand.get_inner_executor()));
  });
  return role;
}

}  // namespace weir::detail::inline WEIR_ABI
