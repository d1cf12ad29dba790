#pragma once

// What every contender shares: the tasks, and the way a sample is taken.

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include <asio/awaitable.hpp>
#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/this_coro.hpp>
#include <asio/use_awaitable.hpp>

namespace bench {

inline constexpr int million = 1'000'000;
inline constexpr int limit = 64;

/// Each takes one sample, where less is better.
using contenders = std::map<std::string, std::function<double()>>;
contenders peers();
contenders weir_contenders();

using task = asio::awaitable<int> (*)(int);

inline asio::awaitable<int> never_suspends(int id) { co_return id; }

inline asio::awaitable<int> suspends_once(int id) {
  co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
  co_return id;
}

// The sleeps of the slot-use row: 1 to 10 ms.
inline constexpr int sleeps = 20'000;
inline constexpr int sleepers = 100;
inline std::chrono::milliseconds sleep_of(int id) { return std::chrono::milliseconds{1 + (id * 7 % 10)}; }

/// Checks that result `i` is `i`, for all of `count`.
template <class Results, class Read = std::identity>
void check(Results& results, int count, Read read = {}) {
  int expected = 0;
  for (auto& each : results) {
    if (read(each) != expected++) throw std::runtime_error("a result is wrong");
  }
  if (expected != count) throw std::runtime_error("results are missing");
}

template <class Work>
double nanoseconds_each(int count, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / count;
}

inline void rethrow(const std::exception_ptr& failed) {
  if (failed) std::rethrow_exception(failed);
}

/// The peak of this process's resident memory.
double peak_bytes();

}  // namespace bench
