// An item obeys its task queue as any task does, although the store comes between its grant and its call.

#include "durable/stores.hpp"

namespace durable {
namespace {

/// Keeps the store's thread busy, so that a granted item cannot be marked as running.
class stalled_store {
 public:
  explicit stalled_store(const weir::store& items) {
    std::promise<void> stalled;
    std::future<void> has_stalled = stalled.get_future();
    // A future's token is called on the store's thread.
    ended_ = items.counts(asio::use_future(
        [stalled = std::make_shared<std::promise<void>>(std::move(stalled)),
         resumed = resume_.get_future().share()](const weir::result<store_counts>& /*unused*/) {
          stalled->set_value();
          resumed.wait();
        }));
    has_stalled.wait();
  }
  stalled_store(const stalled_store&) = delete;
  stalled_store& operator=(const stalled_store&) = delete;
  ~stalled_store() { resume_.set_value(); }

 private:
  std::promise<void> resume_;
  std::future<void> ended_;
};

TEST_F(with_store, DISABLED_item_granted_before_a_throttle_waits_for_the_pause) {
  const weir::store items = open();
  weir::task_queue queue{{.limit = 2, .throttle = {.max_attempts = 1}, .paused = true}};
  weir::durable_queue work{items, queue};
  ending item = run(work, "a");
  ASSERT_TRUE(eventually([&] { return queue.pending() == 1; }));
  {
    const stalled_store stalled{items};
    queue.resume();
    auto refused = queue.add([] { return weir::throttled(10min); });
    EXPECT_EQ(refused.wait(blocking).error().code(), errc::throttled);
  }
  EXPECT_TRUE(eventually([&] { return queue.stats().held_by == weir::hold::throttle; }));
  queue.clear();
  EXPECT_EQ(item.get().error().code(), errc::cancelled);
  EXPECT_THAT(calls.events(), IsEmpty());
  EXPECT_EQ(queue.stats().retries, 0U);
}

TEST_F(with_store, item_cancelled_before_its_call_spends_no_rate) {
  const weir::store items = open();
  weir::task_queue queue{{.limit = 2, .rates = {{2, 1h}}, .paused = true}};
  weir::durable_queue work{items, queue};
  ending item = run(work, "a");
  ASSERT_TRUE(eventually([&] { return queue.pending() == 1; }));
  {
    const stalled_store stalled{items};
    queue.resume();
    queue.add([] {}).get();  // Granted after the item.
    queue.cancel();
  }
  EXPECT_EQ(item.get().error().code(), errc::cancelled);
  EXPECT_TRUE(run(work, "b").get()->ran_here);
  EXPECT_THAT(calls.events(), ElementsAre("b"));
}

TEST_P(any_store, run_inside_a_task_that_fills_the_queue_would_deadlock) {
  const weir::store items = open();
  weir::task_queue queue{1};
  weir::durable_queue work{items, queue};
  const auto parent = [&] {
    run(work, "ahead");  // It takes the only place for a claimed item.
    return work.run("child", "child", [] { FAIL(); }, blocking).error().code();
  };
  EXPECT_EQ(queue.add(parent).get(), errc::would_deadlock);
  work.on_idle(blocking);
  EXPECT_EQ(record_of(items, "child").state, item_state::pending);
  EXPECT_TRUE(run(work, "child").get()->ran_here);
}

TEST_P(any_store, run_inside_a_coroutine_works_while_there_is_a_slot) {
  asio::io_context io;
  weir::task_queue queue{io, 2};
  weir::durable_queue work{open(), queue};
  const auto leaf = [] { return "leaf"; };
  const auto child = [&]() -> asio::awaitable<std::string> {
    const auto ended = co_await work.run("leaf", "", leaf);
    co_return ended.error().code() == errc::would_deadlock ? "no slot" : "other";
  };
  const auto parent = [&]() -> asio::awaitable<std::string> {
    const auto ended = co_await work.run("child", "", child);
    co_return ended->record.result;
  };
  std::string given;
  work.run("parent", "", parent, [&](weir::result<weir::outcome> ended) { given = ended->record.result; });
  io.run();
  EXPECT_EQ(given, "no slot");
}

TEST_P(any_store, item_that_waits_for_itself_would_deadlock) {
  weir::task_queue queue{4};
  weir::durable_queue work{open(), queue};
  const auto inner = [&] {
    EXPECT_EQ(work.run("a", "", [] {}, blocking).error().code(), errc::would_deadlock);
  };
  const auto outer = [&] { EXPECT_TRUE(work.run("b", "", inner, blocking)->ran_here); };
  EXPECT_TRUE(work.run("a", "", outer, blocking)->ran_here);
}

}  // namespace
}  // namespace durable
