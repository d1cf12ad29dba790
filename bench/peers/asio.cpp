// What a programmer writes with Asio alone.

#include <future>
#include <vector>

#include "sample.hpp"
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

double channel(task work, int count) {
  return nanoseconds_each(count, [&] {
    asio::io_context io;
    semaphore slots{io, limit};
    std::vector<int> results(static_cast<std::size_t>(count), -1);
    for (int id = 0; int& result : results) asio::co_spawn(io, guarded(slots, work, id++, result), rethrow);
    io.run();
    check(results, count);
  });
}

asio::awaitable<void> pull(task work, std::size_t& next, std::vector<int>& results) {
  while (next < results.size()) {
    const std::size_t id = next++;
    results[id] = co_await work(static_cast<int>(id));
  }
}

double workers(task work, int at_once, int count) {
  return nanoseconds_each(count, [&] {
    asio::io_context io;
    std::vector<int> results(static_cast<std::size_t>(count), -1);
    std::size_t next = 0;
    for (int i = 0; i < at_once; ++i) asio::co_spawn(io, pull(work, next, results), rethrow);
    io.run();
    check(results, count);
  });
}

double bare_post(bool twice, int count) {
  return nanoseconds_each(count, [&] {
    asio::io_context io;
    std::vector<int> results(static_cast<std::size_t>(count), -1);
    for (int next = 0; int& result : results) {
      const auto store = [&result, id = next++] { result = id; };
      if (twice) {
        asio::post(io, [&io, store] { asio::post(io, store); });
      } else {
        asio::post(io, store);
      }
    }
    io.run();
    check(results, count);
  });
}

double pool_with_futures(int adders, int count) {
  return nanoseconds_each(count, [&] {
    asio::thread_pool pool{plain_threads};
    add_and_get(adders, count, [&](auto work) { return asio::post(pool, asio::use_future(work)); });
  });
}

asio::awaitable<int> sleep_on_timer(int id) {
  asio::steady_timer timer{co_await asio::this_coro::executor, sleep_of(id)};
  co_await timer.async_wait(asio::use_awaitable);
  co_return id;
}

}  // namespace

contenders asio_peers() {
  return {
      {"channel/never", std::bind_front(channel, never_suspends)},
      {"channel/once", std::bind_front(channel, suspends_once)},
      {"workers/never", std::bind_front(workers, never_suspends, limit)},
      {"workers/once", std::bind_front(workers, suspends_once, limit)},
      {"workers/sleep", std::bind_front(workers, sleep_on_timer, sleepers)},
      {"post/never", std::bind_front(bare_post, false)},
      {"post/once", std::bind_front(bare_post, true)},
      {"use_future/plain", std::bind_front(pool_with_futures, 1)},
      {"use_future/crowd", std::bind_front(pool_with_futures, crowd)},
  };
}

}  // namespace bench
