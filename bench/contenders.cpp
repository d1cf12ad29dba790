// The same work with weir.

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <ranges>
#include <string>
#include <vector>

#include <weir/weir.hpp>

#include "workload.hpp"

#include <asio/thread_pool.hpp>

namespace bench {
namespace {

using namespace std::chrono_literals;

int value_of(const weir::result<int>& result) { return result.value(); }

double on_one_thread(int count, const std::function<asio::awaitable<void>()>& main) {
  return nanoseconds_each(count, [&] {
    asio::io_context io;
    asio::co_spawn(io, main(), rethrow);
    io.run();
  });
}

struct features {
  weir::queue_options queue{.limit = limit};
  weir::task_options (*for_task)(int) = [](int /*id*/) { return weir::task_options{}; };
};

std::vector<weir::job<int>> add_all(weir::task_queue& queue, task work, int count, const features& used) {
  std::vector<weir::job<int>> jobs;
  jobs.reserve(static_cast<std::size_t>(count));
  for (int id = 0; id < count; ++id) {
    jobs.push_back(queue.add([work, id] { return work(id); }, used.for_task(id)));
  }
  return jobs;
}

double add(task work, int count = million, const features& used = {}) {
  return on_one_thread(count, [&]() -> asio::awaitable<void> {
    weir::task_queue queue{co_await asio::this_coro::executor, used.queue};
    auto results = co_await weir::all_settled(add_all(queue, work, count, used));
    check(results, count, value_of);
  });
}

double map(task work, int count = million, int at_once = limit) {
  return on_one_thread(count, [&]() -> asio::awaitable<void> {
    auto results = co_await weir::map_with_limit(std::views::iota(0, count), work, at_once);
    check(results, count, value_of);
  });
}

// Rising priorities, and half of the tasks cancelled in no order.
double add_and_cancel(int count) {
  std::vector<std::size_t> victims(static_cast<std::size_t>(count));
  std::iota(victims.begin(), victims.end(), 0);
  std::shuffle(victims.begin(), victims.end(), std::mt19937{1});
  victims.resize(victims.size() / 2);
  const features rising{.for_task = [](int id) { return weir::task_options{.priority = id}; }};
  return on_one_thread(count, [&]() -> asio::awaitable<void> {
    weir::task_queue queue{co_await asio::this_coro::executor, limit};
    auto jobs = add_all(queue, never_suspends, count, rising);
    for (const std::size_t victim : victims) jobs[victim].cancel();
    co_await queue.on_idle();
    if (queue.stats().succeeded != victims.size()) throw std::runtime_error("the wrong number of tasks ran");
  });
}

double bytes_per_waiting_task() {
  asio::io_context io;
  weir::task_queue queue{io, limit};
  const double before = peak_bytes();
  const auto jobs = add_all(queue, suspends_once, million, {});
  return (peak_bytes() - before) / static_cast<double>(queue.pending());
}

double plain_on_own_threads() {
  return nanoseconds_each(million, [] {
    weir::task_queue queue{2};
    std::vector<weir::job<int>> jobs;
    jobs.reserve(million);
    for (int id = 0; id < million; ++id) jobs.push_back(queue.add([id] { return id; }));
    check(jobs, million, [](weir::job<int>& each) { return each.get(); });
  });
}

double suspend_on_threads(weir::task_queue& queue) {
  constexpr int count = million / 10;
  return nanoseconds_each(count, [&] {
    auto results = queue.map(std::views::iota(0, count), suspends_once, weir::blocking);
    check(results, count, value_of);
  });
}

double suspend_on_own_threads() {
  weir::task_queue queue{limit};
  return suspend_on_threads(queue);
}

double suspend_on_pool() {
  asio::thread_pool pool{2};
  weir::task_queue queue{pool, limit};
  return suspend_on_threads(queue);
}

asio::awaitable<int> sleep_in_weir(int id) {
  co_await weir::sleep(sleep_of(id));
  co_return id;
}

weir::task_options one_of_100_priorities(int id) { return {.priority = id * 37 % 100}; }

weir::task_options one_of_1000_keys(int id) {
  static const auto keys = [] {
    std::array<std::string, 1000> names;
    for (int i = 0; std::string & name : names) name = "tenant " + std::to_string(i++);
    return names;
  }();
  return {.key = keys[static_cast<std::size_t>(id) % keys.size()]};
}

}  // namespace

contenders weir_contenders() {
  contenders all{
      {"add/never", [] { return add(never_suspends); }},
      {"add/once", [] { return add(suspends_once); }},
      {"add/memory", bytes_per_waiting_task},
      {"add/plain", plain_on_own_threads},
      {"cancels/small", [] { return add_and_cancel(million / 10); }},
      {"cancels/large", [] { return add_and_cancel(million); }},
      {"own/once", suspend_on_own_threads},
      {"thread_pool/once", suspend_on_pool},
      {"map/never", [] { return map(never_suspends); }},
      {"map/once", [] { return map(suspends_once); }},
      {"map/sleep", [] { return map(sleep_in_weir, sleeps, sleepers); }},
  };
  const std::map<std::string, features> growing{
      {"fifo", {}},
      {"priorities", {.for_task = one_of_100_priorities}},
      {"keys", {.queue = {.limit = limit, .per_key_limit = 2}, .for_task = one_of_1000_keys}},
      // Never reached, so the cost is that of keeping the log.
      {"rates", {.queue = {.limit = limit, .rates = {{100'000, 1ms}, {10 * million, 1h}}}}},
  };
  for (const auto& [name, used] : growing) {
    all[name + "/small"] = [with = used] { return add(never_suspends, million / 10, with); };
    all[name + "/large"] = [with = used] { return add(never_suspends, million, with); };
  }
  return all;
}

}  // namespace bench
