#include <stdexcept>

#include "support/simulated.hpp"

namespace {

using basics = simulated;

TEST_F(basics, mixed_failures_belong_to_their_own_tasks) {
  weir::task_queue queue{io, 2};
  jobs added;
  added.push_back(queue.add(work("A", 30)));
  added.push_back(queue.add(work("B", 10, {weir::fail("late")})));
  added.push_back(queue.add(work("C", 5)));
  added.push_back(queue.add([]() -> step { throw std::runtime_error("at once"); }));
  added.push_back(queue.add(work("E", 5)));
  queue.close();
  added.push_back(queue.add(work("F", 5)));
  time.run();

  EXPECT_THAT(outcomes(added), ElementsAre("ok", "task_failed", "ok", "task_failed", "ok", "closed"));
  EXPECT_THAT(calls, ElementsAre("A@0", "B@0", "C@10", "E@15"));
  EXPECT_EQ(queue.running(), 0U);
  EXPECT_EQ(queue.pending(), 0U);
}

TEST_F(basics, a_new_queue_is_idle_at_once) {
  weir::task_queue queue{io};
  run([&] { return queue.on_idle(); });
  EXPECT_EQ(now(), 0);
  EXPECT_EQ(queue.limit(), 2U);
}

TEST_F(basics, idle_comes_when_the_last_job_is_ready_and_to_every_waiter) {
  weir::task_queue queue{io, 2};
  auto quick = queue.add(work("A", 10));
  auto slow = queue.add(work("B", 50));
  std::vector<std::int64_t> woken;
  for (int i = 0; i < 3; ++i) {
    queue.on_idle([&](const std::exception_ptr& /*none*/) {
      woken.push_back(quick.ready() && slow.ready() ? now() : -1);
    });
  }
  time.run();
  EXPECT_THAT(woken, ElementsAre(50, 50, 50));
}

TEST_F(basics, a_task_counts_as_running_from_its_grant_and_is_not_called_inside_add) {
  weir::task_queue queue{io, 5};
  const jobs added = add_all(queue, 8, 10);
  EXPECT_EQ(queue.running(), 5U);
  EXPECT_EQ(queue.pending(), 3U);
  EXPECT_THAT(calls, IsEmpty());
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 0, 0, 0, 0, 10, 10, 10));
}

TEST_F(basics, counts_are_updated_when_a_waiter_wakes) {
  weir::task_queue queue{io, 1};
  jobs added = add_all(queue, 3, 10);
  run([&]() -> asio::awaitable<void> {
    EXPECT_TRUE(co_await added[0].wait());
    EXPECT_EQ(queue.pending(), 1U);
    EXPECT_EQ(queue.stats().succeeded, 1U);
  });
}

TEST_F(basics, plain_and_coroutine_tasks_are_called_in_the_order_added) {
  weir::task_queue queue{io, 4};
  std::vector<int> order;
  for (int i = 0; i < 9; i += 3) {
    queue.add([&, i] { order.push_back(i); }).detach();
    queue
        .add([&, i]() -> asio::awaitable<void> {
          order.push_back(i + 1);
          co_await weir::sleep(1ms);
        })
        .detach();
    queue.add([&, i]() -> asio::awaitable<int> { co_return order.emplace_back(i + 2); }).detach();
  }
  time.run();
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_F(basics, a_task_may_add_to_its_own_queue) {
  weir::task_queue queue{io, 1};
  queue.add([&] { queue.add(work("child", 10)).detach(); }).detach();
  run([&] { return queue.on_idle(); });
  EXPECT_EQ(now(), 10);
}

TEST_F(basics, a_run_of_instant_tasks_lets_other_handlers_in) {
  weir::task_queue queue{io, 64};
  int done = 0;
  int longest_run = 0;
  for (int i = 0; i < 10'000; ++i) queue.add([&]() -> asio::awaitable<int> { co_return ++done; }).detach();
  for (int i = 0; i < 10'000; ++i) queue.add([&] { ++done; }).detach();
  run([&]() -> asio::awaitable<void> {
    while (done < 20'000) {
      const int before = done;
      co_await asio::post(io, asio::use_awaitable);
      longest_run = std::max(longest_run, done - before);
    }
  });
  EXPECT_LE(longest_run, 600);
}

TEST_F(basics, stats_count_each_settled_task_once) {
  weir::task_queue queue{io, {.limit = 9, .timeout = 100ms, .retry = {.retries = 1, .delay = 1ms}}};
  jobs added;
  added.push_back(queue.add(work("ok", 1, {weir::fail("once")})));
  added.push_back(queue.add(work("throttled", 1, {weir::throttled(1ms)})));
  added.push_back(queue.add(work("failed", 1, {weir::fail_permanently("no")})));
  added.push_back(queue.add(work("slow", 200)));
  added.push_back(queue.add(work("cancelled", 1)));
  added.back().cancel();
  added.push_back(queue.add(task{}));
  time.run();

  EXPECT_THAT(outcomes(added),
              ElementsAre("ok", "ok", "task_failed", "timed_out", "cancelled", "invalid_task"));
  const weir::queue_stats stats = queue.stats();
  EXPECT_THAT((std::vector{stats.succeeded, stats.failed, stats.timed_out, stats.cancelled, stats.refused}),
              ElementsAre(2, 1, 1, 1, 1));
  EXPECT_EQ(stats.retries, 2U);
  EXPECT_EQ(stats.throttles, 1U);
}

TEST_F(basics, stats_say_what_holds_the_queue_back) {
  const auto held_by = [&](weir::queue_options options, const task& first) {
    weir::task_queue queue{io, std::move(options)};
    queue.add(first, {.key = "k"}).detach();
    queue.add(work("next", 0), {.key = "k"}).detach();
    weir::hold seen{};
    at(static_cast<int>(now()) + 5, [&] {
      seen = queue.stats().held_by;
      queue.cancel();
    });
    time.run();
    return seen;
  };
  EXPECT_EQ(held_by({}, work("A", 10)), weir::hold::nothing);
  EXPECT_EQ(held_by({.paused = true}, work("A", 10)), weir::hold::paused);
  EXPECT_EQ(held_by({.limit = 1}, work("A", 10)), weir::hold::limit);
  EXPECT_EQ(held_by({.rates = {{1, 1s}}}, work("A", 0)), weir::hold::rate);
  EXPECT_EQ(held_by({.per_key_limit = 1}, work("A", 10)), weir::hold::key);
  EXPECT_EQ(held_by({.retry = {.retries = 1}}, work("A", 0, {weir::fail("x")})), weir::hold::backoff);

  weir::task_queue queue{io};
  queue.add(work("A", 0, {weir::throttled(1s)})).detach();
  io.restart();
  io.poll();
  EXPECT_EQ(queue.stats().held_by, weir::hold::throttle);
}

}  // namespace
