#pragma once

// The coroutine tasks that weir and hand-written Asio are given.

#include <chrono>
#include <exception>
#include <utility>

#include <asio/awaitable.hpp>
#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/this_coro.hpp>
#include <asio/use_awaitable.hpp>

namespace bench {

inline constexpr int limit = 64;

using task = asio::awaitable<int> (*)(int);

inline asio::awaitable<int> never_suspends(int id) { co_return id; }

inline asio::awaitable<int> suspends_once(int id) {
  co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
  co_return id;
}

// The sleeps of the slot-use row: 1 to 10 ms.
inline constexpr int sleepers = 100;
inline std::chrono::milliseconds sleep_of(int id) { return std::chrono::milliseconds{1 + (id * 7 % 10)}; }

inline void rethrow(const std::exception_ptr& failed) {
  if (failed) std::rethrow_exception(failed);
}

}  // namespace bench
