// What a task may be, and what becomes of its result.

#include <future>
#include <stdexcept>
#include <stop_token>

#include "support/simulated.hpp"

namespace {

using tasks = simulated;

struct only_moves {
  explicit only_moves(int number) : held(std::make_unique<int>(number)) {}
  std::unique_ptr<int> held;
};

struct user {
  int id;
  std::string name;
};

int seven() { return 7; }

TEST_F(tasks, every_return_type_gives_its_value) {
  weir::task_queue queue{io};
  std::vector<weir::job<int>> added;
  added.push_back(queue.add(seven));
  added.push_back(queue.add([]() -> weir::result<int> { return 7; }));
  added.push_back(queue.add([]() -> asio::awaitable<int> { co_return 7; }));
  added.push_back(queue.add([]() -> asio::awaitable<weir::result<int>> { co_return 7; }));
  added.push_back(queue.add([](const std::stop_token& stop) { return stop.stop_possible() ? 7 : 0; }));
  time.run();
  for (auto& each : added) EXPECT_EQ(each.get(), 7);
}

TEST_F(tasks, a_task_that_only_returns_a_failure_has_no_value) {
  weir::task_queue queue{io};
  weir::job<void> job = queue.add([] { return weir::fail("always"); });
  time.run();
  EXPECT_EQ(job.wait(weir::blocking).error().message(), "always");
}

TEST_F(tasks, tasks_and_values_may_be_move_only_and_need_no_default) {
  weir::task_queue queue{io};
  auto plain = queue.add([own = only_moves{1}]() mutable { return std::move(own); });
  auto coroutine = queue.add([own = only_moves{2}]() mutable -> asio::awaitable<only_moves> {
    co_await weir::sleep(1ms);
    co_return std::move(own);
  });
  run([&]() -> asio::awaitable<void> {
    const weir::result<only_moves> first = co_await plain.wait();
    EXPECT_EQ(*first->held, 1);
  });
  EXPECT_EQ(*coroutine.get().held, 2);
}

TEST_F(tasks, an_aggregate_with_a_string_arrives_whole) {
  weir::task_queue queue{io};
  const std::string name(100, 'n');
  const auto look_up = [name]() -> asio::awaitable<user> {
    user found{1, name};
    co_return found;
  };
  run([&]() -> asio::awaitable<void> {
    const auto found = co_await queue.run(look_up);
    EXPECT_EQ(found->name, name);
  });
}

TEST_F(tasks, the_callable_is_destroyed_before_the_result_is_delivered) {
  weir::task_queue queue{io, 1};
  auto capture = std::make_shared<int>();
  const std::weak_ptr<int> watched = capture;
  auto ran = queue.add([capture] {});
  auto never_ran = queue.add([capture = std::move(capture)] {});
  never_ran.cancel();
  EXPECT_EQ(watched.use_count(), 1);
  run([&]() -> asio::awaitable<void> {
    EXPECT_TRUE(co_await ran.wait());
    EXPECT_TRUE(watched.expired());
  });
}

TEST_F(tasks, a_callables_destructor_may_use_the_queue) {
  weir::task_queue queue{io, 1};
  const auto adds_when_destroyed = [&] {
    return std::shared_ptr<void>{nullptr, [&](void* /*none*/) { queue.add(work("added", 0)).detach(); }};
  };
  queue.add([hook = adds_when_destroyed()] {}).detach();
  queue.add([hook = adds_when_destroyed()] {}).cancel();
  time.run();
  EXPECT_EQ(calls.size(), 2U);
}

TEST_F(tasks, empty_callables_are_invalid) {
  weir::task_queue queue{io};
  auto function = queue.add(std::function<void()>{});
  auto pointer = queue.add(static_cast<int (*)()>(nullptr));
  auto no_coroutine = queue.add([] { return asio::awaitable<void>{}; });
  EXPECT_EQ(outcome(function), "invalid_task");
  EXPECT_EQ(outcome(pointer), "invalid_task");
  time.run();
  EXPECT_EQ(outcome(no_coroutine), "invalid_task");
}

TEST_F(tasks, a_thrown_exception_is_kept_and_rethrown) {
  weir::task_queue queue{io};
  auto standard = queue.add([]() -> int { throw std::out_of_range("far"); });
  auto exotic = queue.add([] { throw 42; });
  time.run();

  const weir::result<int> result = standard.wait(weir::blocking);
  EXPECT_EQ(result.error().code(), weir::errc::task_failed);
  EXPECT_EQ(result.error().message(), "far");
  EXPECT_NE(result.error().exception(), nullptr);
  EXPECT_THROW(result.value(), std::out_of_range);
  EXPECT_THROW(exotic.get(), int);
}

TEST(result, a_returned_failure_throws_weir_error_with_its_message) {
  const weir::result<int> result = weir::fail("no such user");
  EXPECT_EQ(result.error().exception(), nullptr);
  EXPECT_THAT([&] { result.value(); }, testing::ThrowsMessage<weir::error>("no such user"));
  EXPECT_EQ(code_thrown_by([&] { static_cast<void>(*result); }), weir::errc::task_failed);
}

TEST(result, a_success_has_no_error) {
  const weir::result<std::string> result = "text";
  EXPECT_EQ(result->size(), 4U);
  EXPECT_THROW(static_cast<void>(result.error()), std::logic_error);
}

TEST(result, a_false_value_is_still_a_success) {
  const weir::result<bool> result = false;
  weir::result<bool> failed = weir::fail("x");
  const weir::result<bool> copy = failed;
  failed = true;
  EXPECT_TRUE(result.has_value());
  EXPECT_FALSE(copy.has_value());
}

TEST_F(tasks, a_job_gives_its_result_once) {
  weir::task_queue queue{io};
  auto job = queue.add(seven);
  time.run();
  EXPECT_EQ(job.get(), 7);
  EXPECT_THROW(job.get(), std::logic_error);
  job.detach();
  EXPECT_THROW(job.get(), std::logic_error);
}

TEST_F(tasks, failures_that_nobody_read_are_reported_but_cancellations_are_not) {
  std::vector<std::string> reported;
  weir::task_queue queue{io, {.on_unobserved_failure = [&](const weir::failure& unread) {
                           reported.push_back(unread.message());
                         }}};
  queue.add(work("A", 10, {weir::fail("detached")})).detach();
  auto kept = queue.add(work("B", 5, {weir::fail("dropped later")}));
  auto read = queue.add(work("C", 5, {weir::fail("read")}));
  queue.add(work("D", 5)).cancel();
  queue.close();
  queue.add(work("E", 5)).detach();
  run([&]() -> asio::awaitable<void> {
    co_await queue.on_idle();
    EXPECT_THAT(reported, ElementsAre("the queue is closed", "detached"));
  });

  EXPECT_EQ(outcome(read), "task_failed");
  read.detach();
  kept.detach();
  EXPECT_THAT(reported, ElementsAre("the queue is closed", "detached", "dropped later"));
}

TEST_F(tasks, an_unobserved_failure_is_one_line_on_standard_error) {
  weir::task_queue queue{io};
  queue.add([] { return weir::fail("two\nlines\x1b"); }).detach();
  testing::internal::CaptureStderr();
  time.run();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "weir: unobserved failure: two lines \n");
}

TEST_F(tasks, the_unobserved_handler_may_stop_the_queue_before_the_next_call) {
  std::optional<weir::task_queue> queue;
  queue.emplace(
      io, weir::queue_options{.limit = 1, .on_unobserved_failure = [&](const weir::failure& /*unread*/) {
                                queue->cancel();
                              }});
  queue->add(work("A", 10, {weir::fail("x")})).detach();
  auto next = queue->add(work("B", 10));
  time.run();
  EXPECT_EQ(outcome(next), "cancelled");
  EXPECT_THAT(calls, ElementsAre("A@0"));
}

TEST_F(tasks, idle_comes_only_after_an_unobserved_failure_is_reported) {
  std::future<void> idle;
  bool was_idle_too_early = true;
  const auto look = [&](const weir::failure& /*unread*/) {
    was_idle_too_early = idle.wait_for(0s) == std::future_status::ready;
  };
  weir::task_queue queue{io, {.on_unobserved_failure = look}};
  queue.add([] { return weir::fail("x"); }).detach();
  idle = queue.on_idle(asio::use_future);
  time.run();
  EXPECT_FALSE(was_idle_too_early);
}

}  // namespace
