// An item obeys its task queue as any task does, although the store comes between its grant and its call.

#include "durable/stores.hpp"

namespace durable {
namespace {

/// Freezes the server, so that a granted item cannot be marked as running.
class stalled_store {
 public:
  explicit stalled_store(const weir::test::redis_server& server) : pid_(server.pid()) {
    kill(pid_, SIGSTOP);
    waitpid(pid_, nullptr, WUNTRACED);
  }
  stalled_store(const stalled_store&) = delete;
  stalled_store& operator=(const stalled_store&) = delete;
  ~stalled_store() { kill(pid_, SIGCONT); }

 private:
  pid_t pid_;
};

TEST_F(with_store, item_granted_before_a_throttle_waits_for_the_pause) {
  server.emplace();
  const weir::store items = open();
  weir::task_queue queue{{.limit = 2, .throttle = {.max_attempts = 1}, .paused = true}};
  weir::durable_queue work{items, queue};
  ending item = run(work, "a");
  ASSERT_TRUE(eventually([&] { return queue.pending() == 1; }));
  {
    const stalled_store stalled{*server};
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
  server.emplace();
  const weir::store items = open();
  weir::task_queue queue{{.limit = 2, .rates = {{2, 1h}}, .paused = true}};
  weir::durable_queue work{items, queue};
  ending item = run(work, "a");
  ASSERT_TRUE(eventually([&] { return queue.pending() == 1; }));
  {
    const stalled_store stalled{*server};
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

TEST_P(any_store, handler_keeps_each_items_options_through_a_restart) {
  {
    weir::task_queue unused;
    weir::durable_queue producer{open(), unused};
    producer.add("late", "late", {.priority = -1}, blocking);
    producer.add("plain", "plain", blocking);
    producer.add("slow", "slow", {.priority = 1, .timeout = 1ms, .name = "times out"}, blocking);
    producer.add("dear", "dear", {.priority = 9000, .key = "a 1", .cost = 6, .name = "too dear"}, blocking);
    producer.add("first", "first", {.priority = 2, .key = "b", .cost = 5, .name = "fits"}, blocking);
    EXPECT_THAT(message_of(errc::invalid_task, [&] { producer.add("x", "", {.cost = -1}, blocking); }),
                HasSubstr("cost"));
  }
  const auto on_event = [&](const weir::event& each) {
    if (each.kind != weir::event::settled) return;
    notices.note(each.key + '/' + each.name + (each.failure ? " failed" : ""));
  };
  const weir::store items = open();
  weir::task_queue queue{{.limit = 1, .per_key_cost_rates = {{5, 1h}}, .on_event = on_event}};
  weir::durable_queue work{items, queue, handler};
  work.on_idle(blocking);
  queue.on_idle(blocking);
  EXPECT_THAT(calls.events(), ElementsAre("first", "slow", "plain", "late"));
  EXPECT_THAT(notices.events(), ElementsAre("a 1/too dear failed", "b/fits", "/times out failed", "/", "/"));
}

TEST_P(any_store, rates_and_pauses_hold_across_a_restart) {
  const weir::queue_options options{.rates = {{3, 1h}}, .throttle = {.max_attempts = 1}};
  {
    weir::task_queue queue{options};
    weir::durable_queue work{open(), queue};
    queue.add([] {}).get();  // Tasks that are no items count too.
    const auto refused =
        work.run("a", "", [] { return weir::throttled(10min); }, {.key = "paused"}, blocking);
    EXPECT_EQ(refused->failure->code(), errc::throttled);
  }
  weir::task_queue queue{options};
  weir::durable_queue work{open(), queue};
  ending paused = run(work, "b", {.key = "paused"});
  ASSERT_TRUE(eventually([&] { return queue.pending() == 1; }));
  EXPECT_TRUE(run(work, "c").get()->ran_here);
  ending beyond_rate = run(work, "d");
  EXPECT_TRUE(eventually([&] { return queue.pending() == 2 && queue.stats().held_by == weir::hold::rate; }));
  queue.clear();
  EXPECT_FALSE(paused.get());
  EXPECT_FALSE(beyond_rate.get());
  EXPECT_THAT(calls.events(), ElementsAre("c"));
}

TEST_F(with_store, quiet_key_does_not_wait_for_a_busy_one_under_fair_keys) {
  const weir::store items = open();
  for (const bool has_handler : {false, true}) {
    weir::task_queue queue{{.limit = 1, .paused = true, .fair_keys = true}};
    std::optional<weir::durable_queue> work;
    has_handler ? work.emplace(items, queue, handler) : work.emplace(items, queue);
    for (const std::string& id : numbered(51)) {
      const weir::task_options options{.key = id == "50" ? "quiet" : "busy"};
      has_handler ? void(work->add(id, id, options, asio::use_future)) : void(run(*work, id, options));
    }
    ASSERT_TRUE(eventually(
        [&] { return counts_of(items).pending == 51 && queue.pending() >= (has_handler ? 51U : 1U); }));
    const auto earlier = std::ssize(calls.events());
    queue.resume();
    work->on_idle(blocking);
    const std::vector<std::string> order = calls.events();
    EXPECT_LE(std::find(order.begin() + earlier, order.end(), "50") - order.begin() - earlier, 2);
    EXPECT_EQ(*items.forget_older_than(0s, blocking), 51U);
  }
}

TEST_F(with_store, attempt_of_an_item_states_quotas_and_outages) {
  weir::task_queue queue{1};
  const auto speak = [&](const std::string& id, weir::attempt& now) -> weir::result<void> {
    calls.note(id + std::to_string(now.number()));
    if (now.number() == 1) return weir::outage("away");
    now.report({.remaining = 0, .reset = 10min});
    return {};
  };
  const weir::store items = open();
  weir::durable_queue work{items, queue, speak};
  work.add("a", "a", blocking);
  work.on_idle(blocking);
  work.add("b", "b", blocking);
  EXPECT_TRUE(eventually([&] { return queue.stats().held_by == weir::hold::quota; }));
  EXPECT_THAT(calls.events(), ElementsAre("a1", "a2"));
  EXPECT_EQ(counts_of(items), (store_counts{.pending = 1, .succeeded = 1}));
}

}  // namespace
}  // namespace durable
