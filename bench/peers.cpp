// What a programmer writes without weir.

#include <future>
#include <vector>

#include "workload.hpp"

#include <asio/experimental/channel.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <asio/use_future.hpp>

namespace bench {
namespace {

using semaphore = asio::experimental::channel<void(std::error_code, bool)>;

asio::awaitable<void> guarded(semaphore& slots, task work, int id, int& result) {
  co_await slots.async_send(std::error_code{}, true, asio::use_awaitable);
  result = co_await work(id);
  slots.try_receive([](std::error_code /*unused*/, bool /*unused*/) {});
}

double channel(task work) {
  return nanoseconds_each(million, [&] {
    asio::io_context io;
    semaphore slots{io, limit};
    std::vector<int> results(million, -1);
    for (int id = 0; int& result : results) asio::co_spawn(io, guarded(slots, work, id++, result), rethrow);
    io.run();
    check(results, million);
  });
}

asio::awaitable<void> pull(task work, std::size_t& next, std::vector<int>& results) {
  while (next < results.size()) {
    const std::size_t id = next++;
    results[id] = co_await work(static_cast<int>(id));
  }
}

double workers(task work, int count, int at_once) {
  return nanoseconds_each(count, [&] {
    asio::io_context io;
    std::vector<int> results(static_cast<std::size_t>(count), -1);
    std::size_t next = 0;
    for (int i = 0; i < at_once; ++i) asio::co_spawn(io, pull(work, next, results), rethrow);
    io.run();
    check(results, count);
  });
}

double bare_post(bool twice) {
  return nanoseconds_each(million, [&] {
    asio::io_context io;
    std::vector<int> results(million, -1);
    for (int next = 0; int& result : results) {
      const auto store = [&result, id = next++] { result = id; };
      if (twice) {
        asio::post(io, [&io, store] { asio::post(io, store); });
      } else {
        asio::post(io, store);
      }
    }
    io.run();
    check(results, million);
  });
}

double pool_with_futures() {
  return nanoseconds_each(million, [] {
    asio::thread_pool pool{2};
    std::vector<std::future<int>> results;
    results.reserve(million);
    for (int id = 0; id < million; ++id) {
      results.push_back(asio::post(pool, asio::use_future([id] { return id; })));
    }
    check(results, million, [](std::future<int>& each) { return each.get(); });
  });
}

asio::awaitable<int> sleep_on_timer(int id) {
  asio::steady_timer timer{co_await asio::this_coro::executor, sleep_of(id)};
  co_await timer.async_wait(asio::use_awaitable);
  co_return id;
}

}  // namespace

contenders peers() {
  return {
      {"channel/never", [] { return channel(never_suspends); }},
      {"channel/once", [] { return channel(suspends_once); }},
      {"channel/memory",
       [] {
         const double before = peak_bytes();
         channel(suspends_once);
         return (peak_bytes() - before) / million;
       }},
      {"workers/never", [] { return workers(never_suspends, million, limit); }},
      {"workers/once", [] { return workers(suspends_once, million, limit); }},
      {"workers/sleep", [] { return workers(sleep_on_timer, sleeps, sleepers); }},
      {"post/never", [] { return bare_post(false); }},
      {"post/once", [] { return bare_post(true); }},
      {"use_future/plain", pool_with_futures},
  };
}

}  // namespace bench
