#include <stop_token>

#include "support/simulated.hpp"

namespace {

using namespace asio::experimental::awaitable_operators;
using stopping = simulated;

TEST_F(stopping, a_timed_out_task_holds_its_slot_until_it_has_ended) {
  weir::task_queue queue{io, {.limit = 1, .timeout = 100ms}};
  auto late = queue.add(stubborn("A", 300, weir::fail("too late")));
  auto next = queue.add(work("B", 10));
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@300"));
  EXPECT_EQ(peak, 1);
  EXPECT_EQ(outcome(late), "timed_out");
  EXPECT_EQ(outcome(next), "ok");
}

TEST_F(stopping, a_value_returned_after_a_stop_stands) {
  weir::task_queue queue{io};
  auto timed = queue.add(stubborn("A", 50), {.timeout = 10ms});
  auto cancelled = queue.add(stubborn("B", 50));
  at(10, [&] { cancelled.cancel(); });
  time.run();
  EXPECT_EQ(outcome(timed), "ok");
  EXPECT_EQ(outcome(cancelled), "ok");
}

TEST_F(stopping, a_timeout_counts_from_the_call_and_a_tasks_own_replaces_the_queues) {
  weir::task_queue queue{io, {.limit = 1, .timeout = 100ms}};
  jobs added = add_all(queue, 2, 90);
  added.push_back(queue.add(work("C", 150), {.timeout = 200ms}));
  added.push_back(queue.add(work("D", 50), {.timeout = 20ms}));
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("ok", "ok", "ok", "timed_out"));
  EXPECT_EQ(now(), 350);
}

TEST_F(stopping, a_timeout_that_never_came_keeps_nothing_running) {
  weir::task_queue queue{io, {.timeout = 1h}};
  const jobs added = add_all(queue, 3, 10);
  time.run();
  EXPECT_EQ(now(), 20);
}

TEST_F(stopping, clear_answers_every_waiter_and_leaves_the_running_task) {
  weir::task_queue queue{io, 1};
  jobs added = add_all(queue, 4, 100);
  std::vector<std::string> answers;
  for (auto& job : added) {
    job.wait([&](const weir::result<void>& result) {
      answers.push_back(outcome(result) + "@" + std::to_string(now()));
    });
  }
  at(10, [&] { queue.clear(); });
  time.run();
  EXPECT_THAT(answers, ElementsAre("cancelled@10", "cancelled@10", "cancelled@10", "ok@100"));
}

TEST_F(stopping, cancelling_the_holder_and_the_next_gives_the_slot_to_the_third) {
  weir::task_queue queue{io, 1};
  jobs added = add_all(queue, 3, 100);
  at(10, [&] {
    added[0].cancel();
    added[1].cancel();
  });
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "C@10"));
  EXPECT_THAT(outcomes(added), ElementsAre("cancelled", "cancelled", "ok"));
}

TEST_F(stopping, the_queue_is_usable_after_cancel) {
  weir::task_queue queue{io, 1};
  jobs added = add_all(queue, 2, 100);
  at(10, [&] {
    queue.cancel();
    added.push_back(queue.add(work("C", 10)));
  });
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("cancelled", "cancelled", "ok"));
}

TEST_F(stopping, a_stop_reaches_the_token_of_that_task_alone) {
  weir::task_queue queue{io, 1};
  std::vector<std::stop_token> tokens;
  const auto keep_token = [&](std::stop_token stop) -> asio::awaitable<void> {
    tokens.push_back(std::move(stop));
    co_await weir::sleep(10ms);
  };
  jobs added;
  for (int i = 0; i < 3; ++i) added.push_back(queue.add(keep_token));
  at(15, [&] { added[1].cancel(); });
  time.run();
  ASSERT_EQ(tokens.size(), 3U);
  EXPECT_THAT(
      (std::vector{tokens[0].stop_requested(), tokens[1].stop_requested(), tokens[2].stop_requested()}),
      ElementsAre(false, true, false));
}

TEST_F(stopping, a_late_stop_does_not_reach_the_workers_next_task) {
  weir::task_queue queue{io, 1};
  weir::job<void> first;
  first = queue.add([&]() -> step {
    first.cancel();  // Its signal is still on its way when the task returns.
    co_return weir::result<void>{};
  });
  auto second = queue.add(work("B", 10));
  time.run();
  EXPECT_EQ(outcome(second), "ok");
}

TEST_F(stopping, a_task_that_disables_cancellation_does_not_shield_the_next) {
  weir::task_queue queue{io, 1};
  queue.add(stubborn("A", 10)).detach();
  auto second = queue.add(work("B", 100));
  at(20, [&] { second.cancel(); });
  time.run();
  EXPECT_EQ(outcome(second), "cancelled");
  EXPECT_EQ(now(), 20);
}

TEST_F(stopping, cancelling_a_wait_through_asio_cancels_the_task_and_waits_for_it) {
  weir::task_queue queue{io};
  auto job = queue.add(stubborn("A", 50, weir::fail("stopped")));
  asio::cancellation_signal signal;
  std::string answer;
  job.wait(asio::bind_cancellation_slot(signal.slot(), [&](const weir::result<void>& result) {
    answer = outcome(result) + "@" + std::to_string(now());
  }));
  at(10, [&] { signal.emit(asio::cancellation_type::terminal); });
  time.run();
  EXPECT_EQ(answer, "cancelled@50");
  signal.emit(asio::cancellation_type::terminal);  // Too late, and harmless.
}

TEST_F(stopping, losing_a_race_ends_every_kind_of_wait_only_when_its_tasks_have_ended) {
  weir::task_queue queue{io, 2};
  const std::vector<task> batch{stubborn("A", 50), work("B", 500), work("C", 500)};
  const auto call = [](const task& each) { return each(); };
  const auto race = [&](auto wait) -> asio::awaitable<void> {
    const std::int64_t began = now();
    calls.clear();
    const auto winner = co_await (std::move(wait) || weir::sleep(10ms));
    EXPECT_EQ(winner.index(), 1U);
    EXPECT_EQ(now() - began, 50);
    EXPECT_EQ(active, 0);
    EXPECT_LE(calls.size(), 2U);
  };
  run([&]() -> asio::awaitable<void> {
    co_await race(queue.run(batch[0]));
    co_await race(queue.map(batch, call));
    co_await race(weir::run_with_limit(batch, 2));
    jobs added;
    for (const task& each : batch) added.push_back(queue.add(each));
    co_await race(weir::all_settled(std::move(added)));
  });
}

TEST_F(stopping, cancelling_on_idle_leaves_the_tasks_alone) {
  weir::task_queue queue{io};
  auto job = queue.add(work("A", 100));
  run([&]() -> asio::awaitable<void> {
    co_await (queue.on_idle() || weir::sleep(10ms));
    EXPECT_EQ(now(), 10);
  });
  EXPECT_EQ(outcome(job), "ok");
}

TEST_F(stopping, total_cancellation_does_not_stop_a_task) {
  weir::task_queue queue{io};
  asio::cancellation_signal signal;
  std::string answer;
  queue.run(work("A", 50), asio::bind_cancellation_slot(signal.slot(), [&](const weir::result<void>& result) {
              answer = outcome(result);
            }));
  at(10, [&] { signal.emit(asio::cancellation_type::total); });
  time.run();
  EXPECT_EQ(answer, "ok");
}

}  // namespace
