#pragma once

// weir, and the parts of Asio that tests use, under the name `asio` whichever kind it is.

#include <weir/weir.hpp>

#include WEIR_ASIO_HEADER(bind_cancellation_slot.hpp)
#include WEIR_ASIO_HEADER(bind_executor.hpp)
#include WEIR_ASIO_HEADER(io_context_strand.hpp)
#include WEIR_ASIO_HEADER(steady_timer.hpp)
#include WEIR_ASIO_HEADER(strand.hpp)
#include WEIR_ASIO_HEADER(thread_pool.hpp)

#ifdef WEIR_USE_BOOST
#include <boost/asio/experimental/awaitable_operators.hpp>
namespace asio = boost::asio;
#else
#include <asio/experimental/awaitable_operators.hpp>
#endif
