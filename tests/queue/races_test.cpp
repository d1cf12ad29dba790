// Many threads doing everything at once. These earn their keep under the sanitizers.

#include <atomic>
#include <future>
#include <random>
#include <ranges>
#include <stop_token>
#include <thread>

#include "support/simulated.hpp"

namespace {

using namespace asio::experimental::awaitable_operators;

constexpr int limit = 3;

void in_parallel(unsigned threads, const std::function<void(unsigned)>& body) {
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (unsigned thread = 0; thread < threads; ++thread) running.emplace_back(body, thread);
}

/// Makes tasks that pass through every state, and checks the limit from inside them.
class workload {
 public:
  ~workload() {
    EXPECT_FALSE(exceeded_);
    EXPECT_EQ(capture_.use_count(), 1) << "a callable was not destroyed";
  }

  static weir::queue_options options() {
    return {.limit = limit,
            .per_key_limit = 2,
            .timeout = 300us,
            .retry = {.retries = 1, .delay = 100us},
            .throttle = {.max_attempts = 2, .max_pause = 2ms, .adaptive = false},
            .on_unobserved_failure = [](const weir::failure& /*unread*/) {}};
  }

  auto by_number() {
    return
        [this, held = capture_](unsigned number, const std::stop_token& /*stop*/) { return perform(number); };
  }

  weir::job<void> add(weir::task_queue& queue, unsigned number) {
    const weir::task_options how{.priority = static_cast<int>(number % 2),
                                 .key = number % 3 == 0 ? "key" : ""};
    if (number % 7 == 0) return queue.add([this, held = capture_] { enter(); }, how);
    return queue.add([this, number, held = capture_] { return perform(number); }, how);
  }

  std::shared_ptr<void> enter() {
    if (++active_ > limit) exceeded_ = true;
    return {nullptr, [this](void* /*none*/) { --active_; }};
  }

 private:
  asio::awaitable<weir::result<void>> perform(unsigned number) {
    const auto inside = enter();
    switch (number % 5) {
      case 0: co_return weir::fail("backs off");
      case 1: co_return weir::throttled(50us);
      case 2: co_await weir::sleep(1h); break;
      case 3: co_await weir::sleep(300us); break;  // As long as the timeout.
      default: break;
    }
    co_return weir::result<void>{};
  }

  std::shared_ptr<int> capture_ = std::make_shared<int>();
  std::atomic<int> active_{0};
  std::atomic<bool> exceeded_{false};
};

std::uint64_t settled_in(const weir::queue_stats& stats) {
  return stats.succeeded + stats.failed + stats.timed_out + stats.cancelled + stats.refused;
}

TEST(races, adding_closing_and_waiting_at_once_runs_exactly_the_accepted_tasks) {
  for (int round = 0; round < 20; ++round) {
    asio::thread_pool pool{3};
    weir::task_queue queue{pool, limit};
    std::atomic<int> ran{0};
    std::atomic<int> accepted{0};
    in_parallel(6, [&](unsigned thread) {
      std::vector<weir::job<void>> added;
      for (int i = 0; i < 200; ++i) {
        if (thread == 0 && i == round * 10) queue.close();
        if (thread == 1 && i % 20 == 0) queue.on_idle(weir::blocking);
        added.push_back(queue.add([&] { ++ran; }));
      }
      for (const auto& each : weir::all_settled(std::move(added), weir::blocking)) {
        accepted += each ? 1 : 0;
        EXPECT_THAT(outcome(each), testing::AnyOf("ok", "closed"));
      }
    });
    EXPECT_EQ(ran, accepted);
    EXPECT_EQ(settled_in(queue.stats()), 1200U);
  }
}

void steer(weir::task_queue& queue, workload& work, unsigned choice) {
  switch (choice % 40) {
    case 0: return queue.clear();
    case 1: return queue.cancel();
    case 2: queue.pause(); return queue.resume();
    case 3: return queue.set_limit(1 + (choice / 40 % limit));
    case 4: return queue.set_rates({{5, 200us}});
    case 5: return queue.set_rates({});
    case 6:
      if (const auto slot = queue.acquire(weir::blocking)) work.enter();
      return;
    default: EXPECT_LE(queue.running(), std::size_t{limit});
  }
}

void storm(weir::task_queue& queue, workload& work) {
  in_parallel(4, [&](unsigned thread) {
    std::mt19937 random{thread};
    const auto next = [&] { return static_cast<unsigned>(random()); };
    for (int i = 0; i < 600; ++i) {
      auto job = work.add(queue, next());
      steer(queue, work, next());
      if (next() % 2 == 0) job.cancel();
      if (next() % 3 == 0) static_cast<void>(job.wait(weir::blocking));
    }
  });
  queue.on_idle(weir::blocking);
  const weir::queue_stats stats = queue.stats();
  EXPECT_EQ(stats.running + stats.pending, 0U);
  EXPECT_GE(settled_in(stats), 2400U);
  EXPECT_GT(stats.timed_out + stats.retries + stats.throttles, 0U);
}

TEST(races, cancels_timeouts_and_steering_on_a_pool) {
  workload work;
  asio::thread_pool pool{3};
  weir::task_queue queue{pool, workload::options()};
  storm(queue, work);
}

TEST(races, cancels_timeouts_and_steering_on_own_threads) {
  workload work;
  weir::task_queue queue{workload::options()};
  storm(queue, work);
}

TEST(races, streams_are_read_stopped_and_destroyed_while_they_work) {
  workload work;
  asio::thread_pool pool{3};
  weir::task_queue queue{pool, workload::options()};
  in_parallel(3, [&](unsigned thread) {
    for (unsigned round = 0; round < 60; ++round) {
      auto items = queue.stream(std::views::iota(round) | std::views::transform([](unsigned n) { return n; }),
                                work.by_number(), {.ordered = true});
      for (std::size_t index = 0; index < round % 4; ++index) {
        EXPECT_EQ(items.next(weir::blocking)->index, index);
      }
      items.next(asio::detached);
      if (thread == 0) items.stop(weir::blocking);
    }
  });
  queue.on_idle(weir::blocking);
  pool.join();
}

TEST(races, batches_inside_tasks_lose_races_and_fail_fast) {
  workload work;
  asio::thread_pool pool{3};
  weir::task_queue queue{pool, workload::options()};
  weir::task_queue callers{pool, 4};
  const auto fn = work.by_number();
  const auto race = [&](unsigned round) -> asio::awaitable<void> {
    const std::vector inputs{round, round + 1, round + 2, round + 3};
    const bool fail_fast = round % 2 == 0;
    co_await (queue.map(inputs, fn, {.fail_fast = fail_fast}) || weir::sleep(round * 10us));
  };
  auto results = callers.map(std::views::iota(0U, 200U), race, weir::blocking);
  EXPECT_EQ(outcomes(results), std::vector<std::string>(200, "ok"));
  EXPECT_EQ(queue.running() + queue.pending(), 0U);
}

TEST(races, the_queue_is_destroyed_while_its_jobs_are_cancelled_and_awaited) {
  workload work;
  asio::thread_pool pool{3};
  for (unsigned round = 0; round < 100; ++round) {
    auto queue = round % 2 == 0 ? std::make_unique<weir::task_queue>(pool, workload::options())
                                : std::make_unique<weir::task_queue>(workload::options());
    std::vector<weir::job<void>> added;
    added.reserve(8);
    for (unsigned i = 0; i < 8; ++i) added.push_back(work.add(*queue, round + i));
    in_parallel(3, [&](unsigned thread) {
      if (thread == 2) return queue.reset();
      for (std::size_t i = thread; i < added.size(); i += 2) {
        if (thread == 0) added[i].cancel();
        static_cast<void>(added[i].wait(asio::use_future).get());
      }
    });
  }
}

TEST(races, a_callback_is_called_though_the_queues_threads_are_just_ending) {
  std::mt19937 random{1};
  for (int round = 0; round < 1000; ++round) {
    auto queue = std::make_unique<weir::task_queue>(1);
    auto job = queue->add([] {});
    queue->on_idle(weir::blocking);
    std::promise<void> called;
    std::future<void> heard = called.get_future();
    const std::jthread destroyer{[&] { queue.reset(); }};
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds{random() % 200};
    while (std::chrono::steady_clock::now() < until) continue;
    job.wait([owed = std::move(called)](const weir::result<void>& /*ended*/) mutable { owed.set_value(); });
    ASSERT_NO_THROW(heard.get()) << "in round " << round;
  }
}

TEST(races, the_pool_is_destroyed_while_others_add_cancel_and_wait) {
  for (unsigned round = 0; round < 100; ++round) {
    workload work;
    auto pool = std::make_unique<asio::thread_pool>(2);
    weir::task_queue queue{*pool, workload::options()};
    in_parallel(3, [&](unsigned thread) {
      for (unsigned i = 0; i < 10; ++i) {
        if (thread == 2 && i == round % 10) pool.reset();
        auto job = work.add(queue, round + i);
        queue.on_idle(asio::detached);
        if (thread == 0) job.cancel();
        static_cast<void>(job.wait(weir::blocking));
      }
    });
    EXPECT_EQ(settled_in(queue.stats()), 30U);
  }
}

}  // namespace
