#include <list>

#include "durable/stores.hpp"
#include "redis/store_session.hpp"
#include "support/redis_proxy.hpp"

namespace durable {
namespace {

class shared_store : public with_store {
 protected:
  shared_store() { server.emplace(); }

  [[nodiscard]] std::int64_t size_of(const char* command, const std::string& part) const {
    return server->call({command, "weir:{test}:store:1:" + part}).integer;
  }

  weir::task_queue queue{2};
};

TEST_F(shared_store, gives_each_item_to_one_worker_and_tells_all_of_them) {
  weir::task_queue other_queue{2};
  weir::durable_queue first{open(), queue};
  weir::durable_queue second{open(), other_queue};
  std::vector<std::pair<ending, ending>> endings;
  for (const std::string& id : numbered(300)) endings.emplace_back(run(first, id), run(second, id));
  for (auto& [here, there] : endings) EXPECT_NE(here.get()->ran_here, there.get()->ran_here);
  EXPECT_EQ(calls.events().size(), 300U);
}

TEST_F(shared_store, worker_with_long_tasks_leaves_the_next_item_to_an_idle_one) {
  weir::task_queue other_queue;
  const weir::store items = open();
  weir::durable_queue busy{items, queue};
  for (const char* id : {"slow 1", "slow 2", "next"}) run(busy, id);
  ASSERT_TRUE(calls.sees("slow", 2));
  const weir::store other = open();
  weir::durable_queue idle{other, other_queue};
  EXPECT_TRUE(run(idle, "next").get()->ran_here);
  other.set_result("slow 1", "not its to set", blocking);
  EXPECT_EQ(record_of(items, "slow 1").result, "");
  release = true;
}

TEST_F(shared_store, failure_is_not_repeated_while_a_worker_of_its_run_lives) {
  weir::durable_queue first{open(), queue};
  ASSERT_TRUE(run(first, "bad").get()->ran_here);
  weir::durable_queue second{open(), queue};
  EXPECT_FALSE(run(second, "bad").get()->ran_here);
}

TEST_F(shared_store, frozen_worker_loses_its_item_and_cannot_overwrite_the_result) {
  worker_process worker = start_worker(1, {"hang"});
  ASSERT_TRUE(worker_prints("called hang"));
  const weir::store items = open();
  weir::durable_queue work{items, queue};
  ending taken_over = run(work, "hang");
  worker.signal(SIGSTOP);
  EXPECT_TRUE(taken_over.get()->ran_here);
  worker.signal(SIGCONT);
  EXPECT_EQ(worker.wait(), 0);
  EXPECT_TRUE(worker_prints("stopped hang"));
  EXPECT_EQ(record_of(items, "hang").result, "hang done");
}

TEST_F(shared_store, worker_that_comes_back_did_not_crash) {
  const worker_process worker = start_worker(1, {"hang again"});
  ASSERT_TRUE(worker_prints("called hang again"));
  const weir::store items = open();
  worker.signal(SIGSTOP);
  ASSERT_TRUE(eventually([&] { return record_of(items, "hang again").crashes == 1; }));
  worker.signal(SIGCONT);
  ASSERT_TRUE(worker_prints("stopped hang again\ncalled hang again"));
  EXPECT_EQ(record_of(items, "hang again").crashes, 0);
}

TEST_F(shared_store, live_worker_keeps_its_item_for_longer_than_a_lease) {
  lease = 1500ms;
  weir::durable_queue holder{open(), queue};
  [[maybe_unused]] const ending held = run(holder, "slow");
  ASSERT_TRUE(calls.sees("slow"));
  weir::durable_queue waiter{open(), queue};
  ending awaited = run(waiter, "slow");
  EXPECT_EQ(awaited.wait_for(2s), std::future_status::timeout);
  release = true;
  EXPECT_EQ(awaited.get()->record.result, "slow done");
  EXPECT_THAT(calls.events(), ElementsAre("slow"));
}

TEST_F(shared_store, stops_its_tasks_while_the_server_is_silent_and_then_runs_them_again) {
  lease = 900ms;
  weir::durable_queue work{open(), queue};
  ending slow = run(work, "slow");
  ASSERT_TRUE(calls.sees("slow"));
  kill(server->pid(), SIGSTOP);
  EXPECT_TRUE(notices.sees("lease"));
  EXPECT_TRUE(eventually([&] { return queue.running() == 0; }));
  release = true;
  kill(server->pid(), SIGCONT);
  EXPECT_EQ(slow.get()->record.result, "slow done");
  EXPECT_THAT(calls.events(), ElementsAre("slow", "slow"));
}

TEST_F(shared_store, starts_nothing_while_the_server_is_away_and_spends_no_timeout) {
  weir::durable_queue work{open(), queue};
  queue.pause();
  release = true;
  ending timed = run(work, "slow", {.timeout = 500ms});
  ASSERT_TRUE(eventually([&] { return queue.pending() == 1; }));
  server->stop();
  queue.resume();
  EXPECT_TRUE(notices.sees("is away"));
  EXPECT_EQ(timed.wait_for(600ms), std::future_status::timeout);
  EXPECT_THAT(calls.events(), IsEmpty());
  server->start();
  EXPECT_EQ(timed.get()->record.state, item_state::succeeded);
  EXPECT_TRUE(notices.sees("is back"));
}

TEST_F(shared_store, repeats_nothing_under_cut_connections_and_flushed_scripts) {
  const weir::store items = open();
  weir::durable_queue work{items, queue};
  const std::jthread trouble{[&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(3ms)) {
      server->call({"CLIENT", "KILL", "TYPE", "normal"});
      server->call({"SCRIPT", "FLUSH"});
    }
  }};
  for (const std::string& id : numbered(300)) run(work, id);
  work.on_idle(blocking);
  EXPECT_THAT(calls.events(), testing::UnorderedElementsAreArray(numbered(300)));
  EXPECT_EQ(counts_of(items), (store_counts{.succeeded = 300}));
}

TEST_F(shared_store, request_that_is_sent_twice_takes_effect_once) {
  lease = 5s;  // So that it waits a second for an answer.
  const weir::store items = open();
  ASSERT_TRUE(items.put("name", "first", blocking));
  kill(server->pid(), SIGSTOP);
  auto former = items.put("name", "second", asio::use_future);
  EXPECT_TRUE(notices.sees("is away"));
  kill(server->pid(), SIGCONT);
  EXPECT_EQ(*former.get(), "first");
}

TEST_F(shared_store, late_copy_of_a_claim_that_found_nothing_claims_nothing) {
  weir::detail::redis::store_session worker{{server->url(), {}}};
  server->call({"CONFIG", "SET", "slowlog-log-slower-than", "0"});
  worker.send({"claim", "1", "0", "5", "2", "1", "0", "", "1", "0"}, {});
  weir::detail::redis::command copy;
  for (const auto& logged : server->call({"SLOWLOG", "GET", "100"}).elements) {
    const auto& words = logged.elements.at(3).elements;
    if (words.at(0).text != "EVALSHA") continue;
    for (const auto& word : words) copy.push_back(word.text);
  }
  weir::durable_queue{open(), queue}.add("a", "a", blocking);
  server->call(copy);
  EXPECT_EQ(size_of("HLEN", "claims"), 0);
  EXPECT_EQ(size_of("ZCARD", "backlog"), 1);
}

TEST_F(shared_store, stop_callback_that_blocks_on_the_store_is_refused) {
  lease = 900ms;
  const weir::store items = open();
  weir::durable_queue work{items, queue};
  const auto block = [&] {
    calls.note(items.counts(blocking).error().message());
    calls.note(work.run("b", "b", [] {}, blocking).error().message());
    calls.note(message_of(errc::would_deadlock, [&] { work.on_idle(blocking); }));
  };
  const auto task = [&](const std::stop_token& stop) {
    const std::stop_callback on_stop{stop, block};
    return perform("slow", stop);
  };
  ending stopped = work.run("a", "a", task, asio::use_future);
  ASSERT_TRUE(calls.sees("slow"));
  kill(server->pid(), SIGSTOP);  // The lease's thread stops the task.
  EXPECT_TRUE(calls.sees("store's own thread", 3));
  kill(server->pid(), SIGCONT);
  ASSERT_TRUE(calls.sees("slow", 2));
  server->call({"FLUSHALL"});
  EXPECT_TRUE(calls.sees("store's own thread", 6));
  EXPECT_EQ(stopped.get().error().code(), errc::unavailable);
}

TEST_F(shared_store, loses_no_run_when_the_server_goes_back_to_a_snapshot) {
  lease = 3s;
  const weir::store items = open();
  weir::durable_queue work{items, queue};
  server->call({"SAVE"});
  for (const std::string& id : numbered(5)) run(work, "slow" + id);
  ASSERT_TRUE(calls.sees("slow", 2));
  server->kill();
  server->start();
  EXPECT_TRUE(notices.sees("lease"));
  release = true;
  work.on_idle(blocking);
  EXPECT_EQ(counts_of(items), (store_counts{.succeeded = 5}));
}

TEST_F(shared_store, workers_restore_what_a_snapshot_lacks) {
  lease = 3s;
  const weir::store items = open();
  weir::durable_queue work{items, queue};
  ASSERT_TRUE(run(work, "forgotten").get());
  ASSERT_TRUE(items.put("name", "old", blocking));
  server->call({"SAVE"});
  {
    weir::durable_queue gone{open(), queue};
    ASSERT_TRUE(run(gone, "of a worker that left").get());
  }
  for (const std::string& id : numbered(700)) run(work, id);
  for (const char* id : {"bad", "of a worker that left"}) run(work, id);
  work.on_idle(blocking);
  work.add("waits", "its payload", blocking);
  items.set_result("7", "replaced", blocking);
  ASSERT_TRUE(items.put("name", "new", blocking));
  ASSERT_TRUE(items.forget("forgotten", blocking));
  const weir::page before = *items.list(blocking);
  const std::size_t called = calls.events().size();

  for (int times = 1; times <= 2; ++times) {
    server->kill();
    server->start();
    EXPECT_THAT(items.list(blocking)->records, testing::UnorderedElementsAreArray(before.records));
    EXPECT_TRUE(notices.sees("has gone back to older data", times));
    EXPECT_EQ(*items.get("name", blocking), "new");
  }
  EXPECT_EQ(counts_of(items), (store_counts{.pending = 1, .succeeded = 701, .failed = 1}));
  EXPECT_EQ(calls.events().size(), called);
}

TEST_F(shared_store, add_completes_once_a_lagging_replica_has_it) {
  server->call({"CONFIG", "SET", "repl-diskless-sync", "no"});
  const weir::test::delay_proxy far{server->port(), 60ms};
  const weir::test::redis_server replica{{"--replicaof", "127.0.0.1", std::to_string(far.port())}};
  ASSERT_TRUE(
      eventually([&] { return replica.call({"INFO"}).text.find("link_status:up") != std::string::npos; }));
  weir::durable_queue work{open(), queue};
  work.add("a", "a", blocking);
  server->kill();
  replica.call({"REPLICAOF", "NO", "ONE"});
  EXPECT_THAT(ids_in(weir::redis_store(replica.url())), ElementsAre("a"));
}

TEST(write_log, gives_what_follows_a_mark_unless_that_has_been_dropped) {
  using weir::detail::redis::command;
  weir::detail::redis::write_log log{50};  // Two entries for each file.
  for (int mark = 1; mark <= 6; ++mark) log.append(mark, {std::to_string(mark), ""});
  EXPECT_EQ(log.take_after(1), std::nullopt);
  EXPECT_THAT(log.take_after(3).value(), ElementsAre(command{"4", ""}, command{"5", ""}, command{"6", ""}));
  log.append(4, {"again"});
  EXPECT_THAT(log.take_after(2).value(), ElementsAre(command{"3", ""}, command{"again"}));
  EXPECT_THAT(log.take_after(2).value(), IsEmpty());
}

TEST_F(shared_store, notices_the_eviction_of_any_one_key) {
  for (const char* part :
       {"", ":1:items", ":1:results", ":1:order", ":1:backlog", ":1:failed", ":1:workers"}) {
    server->call({"FLUSHALL"});
    const weir::store items = open();
    weir::durable_queue work{items, queue};
    ASSERT_TRUE(run(work, "a").get() && run(work, "bad").get());
    work.add("waits", "", blocking);
    ASSERT_EQ(server->call({"DEL", std::string{"weir:{test}:store"} + part}).integer, 1);
    EXPECT_THAT(items.counts(blocking).error().message(), HasSubstr("evicted")) << part;
  }
}

TEST_F(shared_store, of_version_1_is_migrated_once_its_workers_have_gone) {
  const auto format = [&] { return server->call({"HGET", "weir:{test}:store", "format"}).text; };
  server->call({"EVAL", contents_of(VERSION_1_KEYS), "0"});
  const std::vector<weir::record> before = open(true).list(blocking)->records;
  EXPECT_THAT(before,
              ElementsAre(weir::record{"good", "a payload", item_state::succeeded, "a result"},
                          weir::record{std::string(50, 'x'), "long", item_state::succeeded, "its result"},
                          weir::record{"bad", "bad", item_state::failed, "", "an error"},
                          weir::record{.id = "interrupted", .payload = "interrupted", .crashes = 1},
                          weir::record{"waiting", "waiting"}));

  server->call({"ZADD", "weir:{test}:store:1:workers", "+inf", "alive.1"});
  EXPECT_THAT(message_of(errc::unavailable, [&] { open(); }), HasSubstr("workers of weir 1.0"));
  EXPECT_EQ(format(), "1");
  server->call({"ZREM", "weir:{test}:store:1:workers", "alive.1"});

  const weir::store items = open();
  EXPECT_EQ(format(), "2");  // Which weir 1.0 refuses as newer.
  EXPECT_EQ(*items.get("a name", blocking), "a value");
  EXPECT_EQ(*items.forget_older_than(1h, blocking), 0U);
  weir::durable_queue work{items, queue, handler};
  EXPECT_EQ(run(work, std::string(50, 'x')).get()->record.result, "its result");
  work.on_idle(blocking);
  EXPECT_THAT(calls.events(), testing::UnorderedElementsAre("interrupted", "waiting"));
  EXPECT_EQ(counts_of(items), (store_counts{.succeeded = 4, .failed = 1}));
}

TEST_F(shared_store, at_a_distance_calls_an_item_without_waiting_for_its_mark) {
  const weir::test::delay_proxy far{server->port(), 5ms};
  const std::string url = "redis://127.0.0.1:" + std::to_string(far.port()) + "/0?name=test";
  weir::durable_queue work{weir::redis_store(url), queue};
  queue.pause();
  ending item = run(work, "a");
  ASSERT_TRUE(eventually([&] { return queue.pending() == 1; }));
  kill(server->pid(), SIGSTOP);
  queue.resume();
  EXPECT_TRUE(calls.sees("a"));
  kill(server->pid(), SIGCONT);
  EXPECT_EQ(item.get()->record.result, "a done");

  // So its worker's death must count as a crash all the same.
  ASSERT_EQ(worker_process(folder / "output", {url, "1", "die"}).wait(), SIGKILL);
  const weir::store outside = open(true);
  EXPECT_TRUE(eventually([&] { return record_of(outside, "die").crashes == 1; }));
}

TEST_F(shared_store, notices_that_its_data_has_vanished_or_been_replaced) {
  weir::durable_queue work{open(), queue};
  ending slow = run(work, "slow");
  ASSERT_TRUE(calls.sees("slow"));
  server->call({"FLUSHALL"});
  const weir::store fresh = open();
  EXPECT_THAT(run(work, "a").get().error().message(), HasSubstr("has lost the state"));
  EXPECT_EQ(slow.get().error().code(), errc::unavailable);
  EXPECT_EQ(counts_of(fresh), store_counts{});
}

TEST_F(shared_store, gives_up_on_a_server_that_stays_away) {
  give_up_after = 100ms;
  weir::durable_queue work{open(), queue, handler};
  server->kill();
  EXPECT_THAT(message_of(errc::unavailable, [&] { work.on_idle(blocking); }), HasSubstr("given up"));
  EXPECT_THAT(message_of(errc::unavailable, [&] { open(); }), HasSubstr("cannot be used"));
  EXPECT_THROW(static_cast<void>(weir::redis_store("http://localhost")), std::invalid_argument);
}

TEST_F(shared_store, of_a_newer_format_is_left_untouched) {
  server->call({"HSET", "weir:{test}:store", "format", "3"});
  EXPECT_THAT(message_of(errc::unavailable, [&] { open(); }), HasSubstr("newer weir"));
  EXPECT_EQ(server->call({"DBSIZE"}).integer, 1);
}

TEST_F(shared_store, keeps_nothing_of_a_hundred_dead_workers) {
  open();
  const std::int64_t keys = server->call({"DBSIZE"}).integer;
  {
    lease = 1s;
    give_up_after = 0s;
    std::list<weir::store> workers;
    for (int i = 0; i < 100; ++i) workers.push_back(open());
    server->stop();  // So that none of them can take its leave.
  }
  server->start();
  EXPECT_GE(size_of("ZCARD", "workers"), 100);
  lease = 15s;
  EXPECT_TRUE(eventually([&] {
    open();
    return server->call({"DBSIZE"}).integer == keys;
  }));
}

}  // namespace
}  // namespace durable
