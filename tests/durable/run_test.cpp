#include "durable/stores.hpp"

namespace durable {
namespace {

TEST_P(any_store, run_repeats_only_the_failures_of_an_earlier_run) {
  weir::task_queue queue{1};
  {
    weir::durable_queue work{open(), queue};
    EXPECT_TRUE(run(work, "a").get()->ran_here);
    EXPECT_TRUE(run(work, "bad").get()->ran_here);
    const weir::outcome again = *run(work, "bad").get();
    EXPECT_FALSE(again.ran_here);
    EXPECT_EQ(again.record, (weir::record{"bad", "bad", item_state::failed, "", "bad went wrong"}));
    EXPECT_EQ(again.failure->message(), "bad went wrong");
  }
  const weir::store items = open();
  weir::durable_queue work{items, queue};
  const weir::outcome earlier = *work.run("a", "changed", [] { FAIL(); }, blocking);
  EXPECT_FALSE(earlier.ran_here);
  EXPECT_EQ(earlier.record, (weir::record{"a", "a", item_state::succeeded, "a done", "", 0, true}));
  EXPECT_TRUE(work.run("bad", "changed", [] { return "mended"; }, blocking)->ran_here);
  EXPECT_EQ(record_of(items, "bad"), (weir::record{"bad", "changed", item_state::succeeded, "mended"}));
  EXPECT_THAT(calls.events(), ElementsAre("a", "bad"));
}

TEST_P(any_store, item_is_running_and_its_forerunners_are_stored_before_it_is_called) {
  const weir::store items = open();
  const weir::store outside = open(true);
  weir::task_queue queue{1};
  weir::durable_queue work{items, queue};
  std::uint64_t called = 0;
  const auto look = [&] {
    const store_counts seen = counts_of(outside);
    EXPECT_EQ(seen.running, 1U);
    EXPECT_EQ(seen.succeeded, called++);
  };
  for (const std::string& id : numbered(50)) static_cast<void>(work.run(id, id, look, asio::use_future));
  work.on_idle(blocking);
  EXPECT_EQ(called, 50U);
}

TEST_P(any_store, second_run_of_an_id_shares_the_end_of_the_first) {
  weir::task_queue queue;
  weir::durable_queue work{open(), queue};
  ending first = run(work, "slow");
  ending second = run(work, "slow");
  release = true;
  EXPECT_TRUE(first.get()->ran_here);
  const weir::outcome shared = *second.get();
  EXPECT_FALSE(shared.ran_here);
  EXPECT_EQ(shared.record.result, "slow done");
  EXPECT_THAT(calls.events(), ElementsAre("slow"));
}

TEST_P(any_store, outcome_carries_the_code_of_the_failure) {
  weir::task_queue queue{{.throttle = {.max_attempts = 1, .default_pause = 1ms}}};
  weir::durable_queue work{open(), queue};
  const weir::outcome late = *run(work, "slow", {.timeout = 1ms}).get();
  EXPECT_EQ(late.failure->code(), errc::timed_out);
  EXPECT_EQ(late.record.error, late.failure->message());
  EXPECT_EQ(work.run("b", "b", [] { return weir::throttled(); }, blocking)->failure->code(), errc::throttled);
  EXPECT_EQ(run(work, "c", {.weight = 0}).get().error().code(), errc::invalid_task);
}

TEST_P(any_store, runs_go_by_priority_and_then_in_order) {
  const weir::store items = open();
  weir::task_queue queue{1};
  weir::durable_queue work{items, queue};
  run(work, "slow");
  ASSERT_TRUE(calls.sees("slow"));
  for (const char* id : {"a", "b", "c"}) run(work, id);
  run(work, "urgent", {.priority = 1});
  ASSERT_EQ(counts_of(items).pending, 4U);
  release = true;
  work.on_idle(blocking);
  // One may have been claimed before the urgent one came.
  EXPECT_THAT(calls.events(), testing::AnyOf(ElementsAre("slow", "urgent", "a", "b", "c"),
                                             ElementsAre("slow", "a", "urgent", "b", "c")));
}

TEST_P(any_store, busy_key_neither_hides_other_keys_nor_is_hoarded) {
  weir::task_queue queue{{.limit = 3, .per_key_limit = 1}};
  weir::durable_queue work{open(), queue};
  for (const std::string& id : numbered(100)) run(work, "slow" + id, {.key = "busy"});
  EXPECT_TRUE(run(work, "other", {.key = "quiet"}).get()->ran_here);
  EXPECT_LE(queue.pending(), 3U);
  release = true;
  work.on_idle(blocking);
  std::vector<std::string> busy = calls.events();
  std::erase(busy, "other");
  for (std::string& each : busy) each.erase(0, 4);
  EXPECT_EQ(busy, numbered(100));
}

TEST_P(any_store, stop_cancels_the_unclaimed_at_once_and_waits_for_the_running) {
  const weir::store items = open();
  weir::task_queue queue{1};
  weir::durable_queue work{items, queue};
  ending slow = run(work, "slow");
  ending next = run(work, "b");
  ending last = run(work, "c");
  ASSERT_TRUE(calls.sees("slow"));
  std::future<void> stopped = work.stop(asio::use_future);
  EXPECT_EQ(last.get().error().code(), errc::cancelled);
  queue.clear();
  EXPECT_EQ(next.get().error().code(), errc::cancelled);
  EXPECT_EQ(run(work, "late").get().error().code(), errc::cancelled);
  EXPECT_EQ(stopped.wait_for(0s), std::future_status::timeout);
  release = true;
  stopped.get();
  EXPECT_TRUE(slow.get()->ran_here);
  EXPECT_EQ(counts_of(items), (store_counts{.pending = 2, .succeeded = 1}));
}

TEST_P(any_store, cancelled_task_goes_back_to_pending_and_can_run_again) {
  const weir::store items = open();
  weir::task_queue queue;
  weir::durable_queue work{items, queue};
  ending slow = run(work, "slow");
  ASSERT_TRUE(calls.sees("slow"));
  queue.cancel();
  EXPECT_EQ(slow.get().error().code(), errc::cancelled);
  EXPECT_EQ(record_of(items, "slow"), (weir::record{"slow", "slow"}));
  release = true;
  EXPECT_TRUE(run(work, "slow").get()->ran_here);
}

TEST_P(any_store, cancelling_the_wait_stops_the_task_and_destroys_it_first) {
  using asio::experimental::awaitable_operators::operator||;
  const weir::store items = open();
  asio::io_context io;
  weir::task_queue queue{io};
  weir::durable_queue work{items, queue};
  const auto captured = std::make_shared<bool>(false);
  const auto until_called = [&]() -> asio::awaitable<void> {
    while (!*captured) co_await weir::sleep(1ms);
  };
  const auto endless = [captured]() -> asio::awaitable<void> {
    *captured = true;
    co_await weir::sleep(1h);
  };
  const auto body = [&]() -> asio::awaitable<long> {
    co_await (work.run("a", "a", endless) || until_called());
    co_return captured.use_count();
  };
  auto owners = asio::co_spawn(io, body, asio::use_future);
  io.run();
  EXPECT_EQ(owners.get(), 2);
  EXPECT_EQ(counts_of(items), (store_counts{.pending = 1}));
}

TEST_P(any_store, handler_takes_an_item_whose_run_is_cancelled_before_its_claim) {
  using asio::experimental::awaitable_operators::operator||;
  asio::io_context io;
  weir::task_queue queue{io};
  weir::durable_queue work{open(), queue, handler};
  const auto endless = []() -> asio::awaitable<void> { co_await weir::sleep(1h); };
  const auto at_once = []() -> asio::awaitable<void> { co_return; };
  const auto body = [&]() -> asio::awaitable<void> {
    co_await work.on_idle();
    co_await (work.run("a", "a", endless) || at_once());
    co_await work.on_idle();
  };
  asio::co_spawn(io, body, asio::detached);
  io.run_for(20s);
  EXPECT_THAT(calls.events(), ElementsAre("a"));
}

}  // namespace
}  // namespace durable
