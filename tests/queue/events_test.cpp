// What a task can see of its attempt, and what a program can see of its queue.

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <stdexcept>

#include "support/simulated.hpp"

namespace {

class task_attempts : public simulated {};

TEST_F(task_attempts, are_numbered_from_one) {
  weir::task_queue queue{io, {.retry = {.retries = 2}}};
  std::vector<std::int64_t> numbers;
  auto job = queue.add([&](weir::attempt& now) -> weir::result<void> {
    numbers.push_back(now.number());
    return weir::fail("no");
  });
  time.run();
  EXPECT_EQ(outcome(job), "task_failed");
  EXPECT_THAT(numbers, ElementsAre(1, 2, 3));
}

TEST_F(task_attempts, have_slots_of_their_own_below_the_limit) {
  weir::task_queue queue{io, 3};
  std::set<std::size_t> in_use;
  const auto fn = [&](int length, weir::attempt& now) -> asio::awaitable<std::size_t> {
    EXPECT_TRUE(in_use.insert(now.slot()).second);
    co_await weir::sleep(std::chrono::milliseconds{length});
    in_use.erase(now.slot());
    co_return now.slot();
  };
  const std::vector<int> lengths{30, 10, 20, 25, 5, 1};
  std::vector<std::size_t> slots;
  run([&]() -> asio::awaitable<void> {
    for (const auto& each : co_await queue.map(lengths, fn)) slots.push_back(*each);
  });
  EXPECT_THAT(slots, ElementsAre(0, 1, 2, 1, 2, 2));
}

TEST_F(task_attempts, carry_the_stop_token) {
  weir::task_queue queue{io, {.timeout = 5ms}};
  auto job = queue.add([](weir::attempt& now) -> asio::awaitable<bool> {
    co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation{});
    co_await weir::sleep(10ms);
    co_return now.stop_token().stop_requested();
  });
  time.run();
  EXPECT_TRUE(job.get());
}

TEST_F(task_attempts, a_task_that_takes_either_gets_the_token) {
  weir::task_queue queue{io};
  auto job =
      queue.add([]<class Given>(const Given& /*given*/) { return std::is_same_v<Given, std::stop_token>; });
  time.run();
  EXPECT_TRUE(job.get());
}

TEST_F(task_attempts, a_negative_cost_fails_the_task_and_not_the_queue) {
  weir::task_queue queue{io, 1};
  auto bad = queue.add([](weir::attempt& now) { now.set_cost(-1); });
  auto next = queue.add(work("A", 1));
  time.run();
  EXPECT_THROW(bad.get(), std::invalid_argument);
  EXPECT_EQ(outcome(next), "ok");
}

TEST_F(task_attempts, a_permit_can_say_that_it_was_throttled) {
  weir::task_queue queue{io, 1};
  auto held = queue.try_acquire();
  ASSERT_TRUE(held);
  EXPECT_EQ(held->slot(), 0U);
  EXPECT_EQ(outcome(queue.try_acquire()), "queue_full");
  queue.add(work("A", 0)).detach();
  held->release(weir::throttled(2s));
  time.run();
  ASSERT_EQ(starts.size(), 1U);
  EXPECT_GE(starts[0], 2000);
  EXPECT_THROW(held->set_cost(1), std::logic_error);
}

class queue_events : public simulated {
 protected:
  weir::queue_options watched(weir::queue_options options) {
    options.on_event = [this](const weir::event& seen) {
      const std::vector<std::string> kinds{"added", "started", "ended", "settled", "held"};
      std::string line = std::to_string(now()) + " " + kinds.at(static_cast<std::size_t>(seen.kind));
      if (!seen.name.empty()) line += " " + seen.name + "#" + std::to_string(seen.attempt);
      if (seen.failure) line += ": " + seen.failure->message();
      if (seen.kind == weir::event::held) {
        holds.push_back(seen);
      } else {
        heard.push_back(line);
      }
    };
    return options;
  }

  std::vector<std::string> heard;
  std::vector<weir::event> holds;
};

TEST_F(queue_events, follow_a_task_through_its_retry) {
  weir::task_queue queue{io, watched({.retry = {.retries = 1, .delay = 5ms, .jitter = 0}})};
  queue.add(work("A", 10, {weir::fail("busy")}), {.name = std::string{"fetch"}}).detach();
  time.run();
  EXPECT_THAT(heard, ElementsAre("0 added fetch#0", "0 started fetch#1", "10 ended fetch#1: busy",
                                 "15 started fetch#2", "25 ended fetch#2", "25 settled fetch#2"));
}

TEST_F(queue_events, a_failure_is_heard_before_the_next_call) {
  weir::task_queue* own = nullptr;
  const auto stop_on_failure = [&](const weir::event& seen) {
    if (seen.kind == weir::event::settled && seen.failure) own->cancel();
  };
  weir::task_queue queue{io, {.limit = 1, .on_event = stop_on_failure}};
  own = &queue;
  jobs added;
  added.push_back(queue.add(work("A", 1, {weir::fail("no")})));
  added.push_back(queue.add(work("B", 1)));
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("task_failed", "cancelled"));
  EXPECT_THAT(calls, ElementsAre("A@0"));
}

TEST_F(queue_events, a_refused_task_is_added_and_settled) {
  weir::task_queue queue{io, watched({})};
  queue.close();
  auto job = queue.add(work("A", 1), {.name = "late"});
  time.run();
  EXPECT_EQ(outcome(job), "closed");
  EXPECT_THAT(heard, ElementsAre("0 added late#0", testing::StartsWith("0 settled late#0: ")));
}

TEST_F(queue_events, a_busy_queue_says_once_that_its_limit_holds_it) {
  weir::task_queue queue{io, watched({.limit = 1})};
  const jobs added = add_all(queue, 5, 10);
  time.run();
  ASSERT_EQ(holds.size(), 1U);
  EXPECT_EQ(holds[0].reason, weir::hold::limit);
}

TEST_F(queue_events, a_pause_comes_with_its_end) {
  weir::task_queue queue{io, watched({})};
  queue.pause_for(3s);
  queue.add(work("A", 0)).detach();
  time.run();
  ASSERT_EQ(holds.size(), 1U);
  EXPECT_EQ(holds[0].reason, weir::hold::throttle);
  EXPECT_EQ(holds[0].until, holds[0].time + 3s);
  EXPECT_THAT(calls, ElementsAre("A@3000"));
}

TEST_F(queue_events, a_callback_that_throws_is_reported_once_and_stops_nothing) {
  std::vector<std::string> reported;
  weir::task_queue queue{
      io,
      {.on_unobserved_failure = [&](const weir::failure& lost) { reported.push_back(lost.message()); },
       .on_event = [](const weir::event& /*seen*/) { throw std::runtime_error{"oops"}; }}};
  jobs added = add_all(queue, 3, 1);
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("ok", "ok", "ok"));
  EXPECT_THAT(reported, ElementsAre("on_event threw: oops"));
}

TEST_F(queue_events, come_one_at_a_time_and_in_order_on_threads) {
  std::map<std::uint64_t, std::string> kinds;  // No lock, so that TSan sees two calls at once.
  weir::task_queue* own = nullptr;
  const auto note = [&](const weir::event& seen) {
    if (seen.id != 0) kinds[seen.id] += std::to_string(static_cast<int>(seen.kind));
    EXPECT_LE(own->running(), 4U);  // It would hang under the queue's lock.
  };
  weir::task_queue queue{{.limit = 4, .on_event = note}};
  own = &queue;
  for (int i = 0; i < 2000; ++i) queue.add([] {}).detach();
  queue.on_idle(weir::blocking);
  EXPECT_EQ(kinds.size(), 2000U);
  EXPECT_THAT(kinds, testing::Each(testing::Pair(testing::_, "0123")));
}

TEST_F(queue_events, running_tasks_are_listed_oldest_first) {
  weir::task_queue queue{io};
  queue.add(work("A", 50), {.key = "ann", .name = "first"}).detach();
  at(10, [&] { queue.add(work("B", 50), {.name = "second"}).detach(); });
  std::vector<weir::running_task> seen;
  at(20, [&] { seen = queue.running_tasks(); });
  time.run();
  ASSERT_EQ(seen.size(), 2U);
  EXPECT_EQ(seen[0].name + "," + seen[0].key + "," + seen[1].name, "first,ann,second");
  EXPECT_EQ(seen[1].slot, 1U);
  EXPECT_EQ(seen[1].start - seen[0].start, 10ms);
  EXPECT_THAT(queue.running_tasks(), IsEmpty());
}

TEST_F(queue_events, the_trace_is_whole_once_the_queue_is_idle) {
  const std::string path = testing::TempDir() + "weir-trace-" +
                           std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
  weir::task_queue queue{
      io, {.retry = {.retries = 1, .delay = 5ms, .jitter = 0}, .on_event = weir::trace_to(path)}};
  queue.add(work("A", 10, {weir::fail("busy")}), {.name = "\"a\"\xff"}).detach();
  time.run();
  std::ifstream file{path};
  const std::string written{std::istreambuf_iterator<char>{file}, {}};
  EXPECT_EQ(written, R"json([
{"ph":"M","pid":1,"tid":0,"ts":0,"name":"thread_name","args":{"name":"waiting"}},
{"ph":"M","pid":1,"tid":1,"ts":0,"name":"thread_name","args":{"name":"slot 0"}},
{"ph":"B","pid":1,"tid":1,"ts":0,"name":"\u0022a\u0022\ufffd","args":{"id":1,"attempt":1,"key":""}},
{"ph":"E","pid":1,"tid":1,"ts":10000,"args":{"failure":"busy"}},
{"ph":"B","pid":1,"tid":0,"ts":10000,"name":"backoff","args":{"key":""}},
{"ph":"E","pid":1,"tid":0,"ts":15000,"args":{}},
{"ph":"B","pid":1,"tid":1,"ts":15000,"name":"\u0022a\u0022\ufffd (attempt 2)","args":{"id":1,"attempt":2,"key":""}},
{"ph":"E","pid":1,"tid":1,"ts":25000,"args":{}}
]
)json");
  std::error_code still_open;
  std::filesystem::remove(path, still_open);
  EXPECT_THROW(std::ignore = weir::trace_to(path + "/no/such/folder"), std::system_error);
}

}  // namespace
