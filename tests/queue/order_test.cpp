// Priorities, weights, keys, permits, and steering a running queue.

#include <climits>

#include "support/simulated.hpp"

namespace {

using namespace asio::experimental::awaitable_operators;
using order = simulated;

TEST_F(order, higher_priority_goes_first_and_equals_keep_their_order) {
  weir::task_queue queue{io, {.limit = 1, .paused = true}};
  const std::vector<std::pair<std::string, int>> arrivals{{"A", 0}, {"B", INT_MIN}, {"C", 5},
                                                          {"D", 0}, {"E", INT_MAX}, {"F", 5}};
  for (const auto& [name, priority] : arrivals) queue.add(work(name, 1), {.priority = priority}).detach();
  queue.resume();
  time.run();
  EXPECT_THAT(calls, ElementsAre("E@0", "C@1", "F@2", "A@3", "D@4", "B@5"));
}

TEST_F(order, a_heavy_task_is_not_overtaken) {
  weir::task_queue queue{io, 3};
  queue.add(work("A", 100)).detach();
  queue.add(work("heavy", 10), {.weight = 3}).detach();
  queue.add(work("light", 10)).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "heavy@100", "light@110"));
}

TEST_F(order, cancelling_a_heavy_waiter_wakes_those_behind_it) {
  weir::task_queue queue{io, 4};
  queue.add(work("three", 100), {.weight = 3}).detach();
  auto four = queue.add(work("four", 10), {.weight = 4});
  queue.add(work("one", 10)).detach();
  at(10, [&] { four.cancel(); });
  time.run();
  EXPECT_THAT(calls, ElementsAre("three@0", "one@10"));
}

TEST_F(order, a_task_too_heavy_is_refused_and_one_made_too_heavy_runs_alone) {
  weir::task_queue queue{io, 4};
  auto refused = queue.add(work("five", 10), {.weight = 5});
  queue.add(work("A", 10)).detach();
  queue.add(work("four", 10), {.weight = 4}).detach();
  queue.add(work("B", 10)).detach();
  queue.set_limit(2);
  time.run();
  EXPECT_EQ(outcome(refused), "invalid_task");
  EXPECT_THAT(calls, ElementsAre("A@0", "four@10", "B@20"));
}

TEST_F(order, lowering_the_limit_evicts_nobody) {
  weir::task_queue queue{io, 4};
  const jobs added = add_all(queue, 8, 100);
  at(50, [&] { queue.set_limit(1); });
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 0, 0, 0, 100, 200, 300, 400));
}

TEST_F(order, raising_the_limit_starts_tasks_at_once) {
  weir::task_queue queue{io, 1};
  const jobs added = add_all(queue, 4, 100);
  at(50, [&] { queue.set_limit(3); });
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 50, 50, 100));
}

TEST_F(order, pause_stops_grants_but_not_running_tasks) {
  weir::task_queue queue{io, 1};
  jobs added = add_all(queue, 2, 10);
  queue.pause();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0"));
  at(50, [&] { queue.resume(); });
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@50"));
}

TEST_F(order, a_task_held_back_by_its_key_lets_others_pass_and_keeps_its_turn) {
  weir::task_queue queue{io, {.limit = 2, .per_key_limit = 1}};
  queue.add(work("a1", 100), {.key = "a"}).detach();
  queue.add(work("a2", 10), {.key = "a"}).detach();
  queue.add(work("b1", 200), {.key = "b"}).detach();
  queue.add(work("none", 10)).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("a1@0", "b1@0", "a2@100", "none@110"));
}

TEST_F(order, tasks_without_a_key_have_no_per_key_limit) {
  weir::task_queue queue{io, {.limit = 3, .per_key_limit = 1, .per_key_rates = {{1, 1s}}}};
  const jobs added = add_all(queue, 3, 10);
  time.run();
  EXPECT_EQ(peak, 3);
}

TEST_F(order, a_permit_holds_a_slot_until_it_is_released_or_destroyed) {
  weir::task_queue queue{io, 2};
  run([&]() -> asio::awaitable<void> {
    auto first = co_await queue.acquire();
    auto second = co_await queue.acquire();
    const jobs added = add_all(queue, 2, 100);
    EXPECT_EQ(queue.running(), 2U);
    co_await weir::sleep(10ms);
    first->release();
    first->release();
    co_await weir::sleep(10ms);
  });
  EXPECT_THAT(starts, ElementsAre(10, 20));
}

TEST_F(order, permits_wait_their_turn_and_obey_the_rates) {
  weir::task_queue queue{io, {.limit = 2, .rates = {{1, 100ms}}, .timeout = 1ms}};
  queue.add(work("A", 0)).detach();
  run([&]() -> asio::awaitable<void> {
    const auto slot = co_await queue.acquire({.weight = 2});
    EXPECT_EQ(now(), 100);
    queue.add(work("B", 0)).detach();
    co_await weir::sleep(20ms);
  });
  EXPECT_THAT(calls, ElementsAre("A@0", "B@200"));
}

TEST_F(order, an_acquire_that_is_cancelled_or_refused_holds_nothing) {
  weir::task_queue queue{io, 1};
  queue.add(work("A", 100)).detach();
  run([&]() -> asio::awaitable<void> {
    co_await (queue.acquire() || weir::sleep(10ms));
    EXPECT_EQ(queue.pending(), 0U);
    queue.close();
    EXPECT_EQ(outcome(co_await queue.acquire()), "closed");
  });
  EXPECT_EQ(queue.running(), 0U);
}

}  // namespace
