#include "durable/stores.hpp"

namespace durable {
namespace {

TEST_P(any_store, handler_runs_what_is_left_oldest_first_and_nothing_twice) {
  weir::task_queue queue{1};
  {
    weir::durable_queue work{open(), queue};
    add_all(work, {"c", "a", "bad", "b"});
    ASSERT_TRUE(run(work, "a").get());
  }
  const weir::store items = open();
  weir::durable_queue work{items, queue, handler};
  add_all(work, {"a", "new"});
  work.on_idle(blocking);
  EXPECT_THAT(calls.events(), ElementsAre("a", "c", "bad", "b", "new"));
  EXPECT_EQ(record_of(items, "c"), (weir::record{"c", "c", item_state::succeeded, "c done"}));
  EXPECT_EQ(record_of(items, "bad").error, "bad went wrong");
  EXPECT_TRUE(record_of(items, "a").is_from_earlier_run);
}

TEST_P(any_store, retry_failed_runs_every_failure_again) {
  const weir::store items = open();
  weir::task_queue queue{16};
  std::atomic<bool> fails = true;
  weir::durable_queue work{items, queue, [&](const std::string& id) {
                             if (fails && id != "0") throw std::runtime_error("no");
                           }};
  add_all(work, numbered(1100));
  work.on_idle(blocking);
  EXPECT_EQ(counts_of(items), (store_counts{.succeeded = 1, .failed = 1099}));
  fails = false;
  work.retry_failed(blocking);
  work.on_idle(blocking);
  EXPECT_EQ(counts_of(items), (store_counts{.succeeded = 1100}));
  EXPECT_EQ(record_of(items, "1099").error, "");
}

TEST_P(any_store, coroutine_handler_is_retried_under_the_queues_limit) {
  const weir::store items = open();
  asio::io_context io;
  weir::task_queue queue{io, {.limit = 3, .retry = {.retries = 1, .delay = 1ms}}};
  int active = 0;
  int peak = 0;
  std::map<std::string, int> attempts;
  const auto flaky = [&](std::string id) -> asio::awaitable<weir::result<std::string>> {
    peak = std::max(peak, ++active);
    while (peak < 3) co_await weir::sleep(1ms);
    --active;
    if (++attempts[id] == 1) co_return weir::fail("once");
    co_return id;
  };
  const auto body = [&]() -> asio::awaitable<store_counts> {
    weir::durable_queue work{items, queue, flaky};
    for (const std::string& id : numbered(20)) co_await work.add(id, id);
    co_await work.on_idle();
    co_return *co_await items.counts();
  };
  auto counts = asio::co_spawn(io, body, asio::use_future);
  io.run();
  EXPECT_EQ(counts.get(), (store_counts{.succeeded = 20}));
  EXPECT_EQ(peak, 3);
  EXPECT_EQ(queue.stats().retries, 20U);
}

TEST_P(any_store, backlog_stays_in_the_store) {
  const weir::store items = open();
  weir::task_queue queue{{.limit = 3, .paused = true}};
  weir::durable_queue work{items, queue, handler};
  add_all(work, numbered(200));
  ASSERT_TRUE(eventually([&] { return queue.pending() == 3; }));
  EXPECT_EQ(counts_of(items), (store_counts{.pending = 200}));
  EXPECT_EQ(queue.pending(), 3U);
}

TEST_P(any_store, clear_halts_the_handler_until_the_next_add) {
  const weir::store items = open();
  weir::task_queue queue{{.limit = 2, .paused = true}};
  weir::durable_queue work{items, queue, handler};
  add_all(work, numbered(5));
  ASSERT_TRUE(eventually([&] { return queue.pending() == 2; }));
  queue.clear();
  queue.resume();
  EXPECT_THAT(message_of(errc::cancelled, [&] { work.on_idle(blocking); }), HasSubstr("stopped"));
  EXPECT_EQ(counts_of(items), (store_counts{.pending = 5}));
  work.add("more", "more", blocking);
  work.on_idle(blocking);
  EXPECT_EQ(counts_of(items), (store_counts{.succeeded = 6}));
}

TEST_P(any_store, closed_queue_leaves_the_backlog_pending_without_spinning) {
  const weir::store items = open();
  weir::task_queue queue;
  queue.close();
  weir::durable_queue work{items, queue, handler};
  work.add("a", "a", blocking);
  EXPECT_THAT(message_of(errc::cancelled, [&] { work.on_idle(blocking); }), HasSubstr("stopped"));
  EXPECT_EQ(run(work, "b").get().error().code(), errc::cancelled);
  EXPECT_EQ(counts_of(items), (store_counts{.pending = 2}));
  EXPECT_EQ(queue.stats().refused, 2U);
}

TEST_P(any_store, destruction_records_running_items_and_leaves_the_rest_pending) {
  {
    weir::task_queue queue{1};
    {
      weir::durable_queue work{open(), queue, handler};
      add_all(work, {"slow", "b", "c"});
      ASSERT_TRUE(calls.sees("slow"));
    }
    release = true;
  }
  EXPECT_EQ(counts_of(open()), (store_counts{.pending = 2, .succeeded = 1}));
}

TEST_P(any_store, destroying_the_io_context_leaves_its_items_pending) {
  const weir::store items = open();
  {
    asio::io_context io;
    weir::task_queue queue{io, 1};
    weir::durable_queue work{items, queue};
    const auto endless = [&]() -> asio::awaitable<void> {
      io.stop();
      co_await weir::sleep(1h);
    };
    for (const char* id : {"a", "b", "c"}) work.run(id, id, endless, [](const auto& /*never*/) {});
    io.run();
  }
  EXPECT_TRUE(eventually([&] { return counts_of(items) == store_counts{.pending = 3}; }));
}

TEST_P(any_store, waiting_for_idle_inside_a_task_would_deadlock) {
  weir::task_queue queue;
  weir::durable_queue work{open(), queue};
  const auto ended = work.run("a", "a", [&] { work.on_idle(blocking); }, blocking);
  EXPECT_EQ(ended->failure->code(), errc::would_deadlock);
}

TEST_P(any_store, two_queues_on_one_store_split_the_backlog) {
  const weir::store items = open();
  weir::task_queue queue{4};
  weir::durable_queue first{items, queue, handler};
  weir::durable_queue second{items, queue, handler};
  add_all(first, numbered(100));
  second.on_idle(blocking);
  EXPECT_THAT(calls.events(), testing::UnorderedElementsAreArray(numbered(100)));
}

}  // namespace
}  // namespace durable
