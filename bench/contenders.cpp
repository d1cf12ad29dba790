// The same work with weir.

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include <weir/weir.hpp>

#include "sample.hpp"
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

double add(task work, const features& used, int count) {
  return on_one_thread(count, [&]() -> asio::awaitable<void> {
    weir::task_queue queue{co_await asio::this_coro::executor, used.queue};
    auto results = co_await weir::all_settled(add_all(queue, work, count, used));
    check(results, count, value_of);
  });
}

double map(task work, int at_once, int count) {
  return on_one_thread(count, [&]() -> asio::awaitable<void> {
    auto results = co_await weir::map_with_limit(std::views::iota(0, count), work, at_once);
    check(results, count, value_of);
  });
}

double add_and_count_events(int count) {
  int settled = 0;
  const auto note = [&](const weir::event& seen) { settled += seen.kind == weir::event::settled ? 1 : 0; };
  const double took = add(never_suspends, {.queue = {.limit = limit, .on_event = note}}, count);
  if (settled != count) throw std::runtime_error("events are missing");
  return took;
}

// The quota is never spent, so the cost is that of following it.
double map_and_report_quotas(int count) {
  const auto work = [count](int id, weir::attempt& now) {
    now.report({.remaining = (2 * count) - id, .reset = 1h});
    return never_suspends(id);
  };
  return on_one_thread(count, [&]() -> asio::awaitable<void> {
    auto results = co_await weir::map_with_limit(std::views::iota(0, count), work, limit);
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
    const std::size_t spared = jobs.size() - victims.size();
    if (queue.stats().succeeded != spared) throw std::runtime_error("the wrong number of tasks ran");
  });
}

double plain_on_own_threads(int adders, int count) {
  return nanoseconds_each(count, [&] {
    weir::task_queue queue{plain_threads};
    add_and_get(adders, count, [&](auto work) { return queue.add(work); });
  });
}

double suspend_on_threads(weir::task_queue& queue, int count) {
  return nanoseconds_each(count, [&] {
    auto results = queue.map(std::views::iota(0, count), suspends_once, weir::blocking);
    check(results, count, value_of);
  });
}

double suspend_on_own_threads(int count) {
  weir::task_queue queue{limit};
  return suspend_on_threads(queue, count);
}

double suspend_on_pool(int count) {
  asio::thread_pool pool{2};
  weir::task_queue queue{pool, limit};
  return suspend_on_threads(queue, count);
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

// Never reached, so the cost is that of keeping the log.
std::vector<weir::rate> generous_rates() { return {{100'000, 1ms}, {100'000'000, 1h}}; }

asio::awaitable<weir::result<int>> fail_if(bool fails, int id) {
  if (fails) co_return weir::fail("try again");
  co_return id;
}

// One task in 100 fails once.
double add_with_everything(int count) {
  const weir::queue_options everything{.limit = limit,
                                       .rates = generous_rates(),
                                       .per_key_limit = 2,
                                       .per_key_rates = {{1000, 1ms}},
                                       .timeout = 1min,
                                       .retry = {.retries = 3, .delay = 1ms}};
  return on_one_thread(count, [&]() -> asio::awaitable<void> {
    weir::task_queue queue{co_await asio::this_coro::executor, everything};
    std::vector<weir::job<int>> jobs;
    jobs.reserve(static_cast<std::size_t>(count));
    for (int id = 0; id < count; ++id) {
      auto work = [id, fails = id % 100 == 99]() mutable { return fail_if(std::exchange(fails, false), id); };
      jobs.push_back(queue.add(work, one_of_1000_keys(id)));
    }
    auto results = co_await weir::all_settled(std::move(jobs));
    check(results, count, value_of);
    if (std::cmp_not_equal(queue.stats().retries, count / 100)) {
      throw std::runtime_error("retries are missing");
    }
  });
}

}  // namespace

contenders weir_contenders() {
  const features priorities{.for_task = one_of_100_priorities};
  const features keys{.queue = {.limit = limit, .per_key_limit = 2}, .for_task = one_of_1000_keys};
  const features fair{.queue = {.limit = limit, .fair_keys = true}, .for_task = one_of_1000_keys};
  const features rates{.queue = {.limit = limit, .rates = generous_rates()}};
  const features timeouts{.queue = {.limit = limit, .timeout = 1min}};
  return {
      {"add/never", std::bind_front(add, never_suspends, features{})},
      {"add/once", std::bind_front(add, suspends_once, features{})},
      {"add/priorities", std::bind_front(add, never_suspends, priorities)},
      {"add/keys", std::bind_front(add, never_suspends, keys)},
      {"add/fair_keys", std::bind_front(add, never_suspends, fair)},
      {"add/events", add_and_count_events},
      {"map/quotas", map_and_report_quotas},
      {"add/rates", std::bind_front(add, never_suspends, rates)},
      {"add/timeouts", std::bind_front(add, never_suspends, timeouts)},
      {"add/everything", add_with_everything},
      {"add/cancels", add_and_cancel},
      {"add/plain", std::bind_front(plain_on_own_threads, 1)},
      {"add/crowd", std::bind_front(plain_on_own_threads, crowd)},
      {"map/never", std::bind_front(map, never_suspends, limit)},
      {"map/once", std::bind_front(map, suspends_once, limit)},
      {"map/sleep", std::bind_front(map, sleep_in_weir, sleepers)},
      {"map/own_threads", suspend_on_own_threads},
      {"map/thread_pool", suspend_on_pool},
  };
}

}  // namespace bench
