#include "support/simulated.hpp"

namespace {

using namespace asio::experimental::awaitable_operators;

class backpressure : public simulated {
 protected:
  void produce(weir::task_queue& queue, const task& produced, const weir::task_options& options = {}) {
    queue.add_when_room(produced, options, [this](weir::job<void> job) {
      accepted.push_back(now());
      added.push_back(std::move(job));
    });
  }

  std::vector<std::int64_t> accepted;
  jobs added;
};

TEST_F(backpressure, producers_are_accepted_in_order_as_room_appears) {
  weir::task_queue queue{io, {.limit = 1, .max_pending = 2}};
  for (const char* name : {"A", "B", "C", "D", "E"}) produce(queue, work(name, 10));
  time.run();
  EXPECT_THAT(accepted, ElementsAre(0, 0, 0, 10, 20));
  EXPECT_THAT(calls, ElementsAre("A@0", "B@10", "C@20", "D@30", "E@40"));
}

TEST_F(backpressure, add_refuses_only_a_task_that_would_have_to_wait) {
  weir::task_queue queue{io, {.limit = 2, .max_pending = 0}};
  added = add_all(queue, 3, 10);
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("ok", "ok", "queue_full"));
}

TEST_F(backpressure, add_never_overtakes_those_waiting_for_room) {
  weir::task_queue queue{io, {.limit = 3, .max_pending = 0, .per_key_limit = 1}};
  produce(queue, work("A", 10), {.key = "busy"});
  produce(queue, work("B", 10), {.key = "busy"});
  auto could_start = queue.add(work("C", 10), {.priority = 9});
  EXPECT_EQ(outcome(could_start), "queue_full");
}

TEST_F(backpressure, with_no_backlog_a_producer_waits_for_the_rate) {
  weir::task_queue queue{io, {.max_pending = 0, .rates = {{1, 100ms}}}};
  for (int i = 0; i < 3; ++i) produce(queue, work("A", 0));
  time.run();
  EXPECT_THAT(accepted, ElementsAre(0, 100, 200));
}

TEST_F(backpressure, retries_may_exceed_the_bound) {
  weir::task_queue queue{io, {.limit = 1, .max_pending = 0, .retry = {.retries = 1}}};
  auto job = queue.add(work("A", 0, {weir::fail("once")}));
  at(1, [&] { EXPECT_EQ(queue.pending(), 1U); });
  time.run();
  EXPECT_EQ(outcome(job), "ok");
}

TEST_F(backpressure, close_refuses_those_waiting_for_room_but_not_a_begun_map) {
  weir::task_queue queue{io, {.limit = 1, .max_pending = 0}};
  produce(queue, work("A", 10));
  produce(queue, work("B", 10));
  auto mapped = queue.map(std::vector{1, 2}, std::identity{}, asio::use_future);
  at(5, [&] {
    queue.close();
    queue.close();
  });
  time.run();
  EXPECT_THAT(accepted, ElementsAre(0, 5));
  EXPECT_THAT(outcomes(added), ElementsAre("ok", "closed"));
  auto results = mapped.get();
  EXPECT_THAT(outcomes(results), ElementsAre("ok", "ok"));
}

TEST_F(backpressure, a_producer_that_gives_up_adds_nothing_and_lets_the_next_in) {
  weir::task_queue queue{io, {.limit = 1, .max_pending = 0}};
  produce(queue, work("A", 100));
  const task unwanted = work("B", 10);
  at(5, [&] { produce(queue, work("C", 10)); });
  run([&]() -> asio::awaitable<void> { co_await (queue.add_when_room(unwanted) || weir::sleep(10ms)); });
  EXPECT_THAT(calls, ElementsAre("A@0", "C@100"));
}

}  // namespace
