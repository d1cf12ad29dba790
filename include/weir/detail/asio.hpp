#pragma once

// The one place that chooses between standalone Asio and Boost.Asio.

// NOLINTBEGIN(bugprone-macro-parentheses): these are header names.
#ifdef WEIR_USE_BOOST
#define WEIR_ASIO_HEADER(name) <boost/asio/name>
#else
#define WEIR_ASIO_HEADER(name) <asio/name>
#endif
// NOLINTEND(bugprone-macro-parentheses)

#include <utility>  // Old Asio uses std::exchange without it.

#include WEIR_ASIO_HEADER(any_io_executor.hpp)
#include WEIR_ASIO_HEADER(associated_cancellation_slot.hpp)
#include WEIR_ASIO_HEADER(associated_executor.hpp)
#include WEIR_ASIO_HEADER(async_result.hpp)
#include WEIR_ASIO_HEADER(awaitable.hpp)
#include WEIR_ASIO_HEADER(cancellation_signal.hpp)
#include WEIR_ASIO_HEADER(dispatch.hpp)
#include WEIR_ASIO_HEADER(execution_context.hpp)
#include WEIR_ASIO_HEADER(executor_work_guard.hpp)
#include WEIR_ASIO_HEADER(post.hpp)
#include WEIR_ASIO_HEADER(this_coro.hpp)
#include WEIR_ASIO_HEADER(use_awaitable.hpp)
#include WEIR_ASIO_HEADER(use_future.hpp)
#include WEIR_ASIO_HEADER(version.hpp)

// The compiled library and the program must see the same Asio. With its kind and version in an inline
// namespace, a mismatch fails to link where it would otherwise corrupt memory.
#define WEIR_PASTE(left, right) left##right
#define WEIR_JOIN(left, right) WEIR_PASTE(left, right)

#ifdef WEIR_USE_BOOST
#define WEIR_ASIO_VERSION BOOST_ASIO_VERSION
#define WEIR_ABI WEIR_JOIN(boost_asio_, BOOST_ASIO_VERSION)
namespace weir::inline WEIR_ABI {
namespace asio = ::boost::asio;
}
#else
#define WEIR_ASIO_VERSION ASIO_VERSION
#define WEIR_ABI WEIR_JOIN(asio_, ASIO_VERSION)
#endif

static_assert(WEIR_ASIO_VERSION >= 102201, "weir needs Asio 1.22.1 or later, or Boost 1.81 or later.");
