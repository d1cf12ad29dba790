// Coroutines that are not Asio's, and callbacks.

#include <ranges>
#include <stdexcept>
#include <thread>

#include "support/lazy.hpp"
#include "support/simulated.hpp"

#if WEIR_ASIO_VERSION >= 102600
#include WEIR_ASIO_HEADER(any_completion_handler.hpp)
#endif

namespace {

class other_coroutines : public simulated {};

TEST_F(other_coroutines, await_jobs_streams_and_idleness) {
  weir::task_queue queue{io};
  const auto twice = [](int input) { return input * 2; };
  const auto seven = [] { return 7; };
  const auto body = [&]() -> lazy {
    auto job = queue.add(seven);
    int sum = *co_await job;
    auto items = queue.stream(std::views::iota(1, 4), twice);
    while (const auto next = co_await items.next(weir::use_awaiter)) sum += *next->result;
    co_await queue.on_idle(weir::use_awaiter);
    EXPECT_TRUE(io.get_executor().running_in_this_thread());
    co_return sum;
  };
  const lazy summed = body();
  summed.start();
  time.run();
  ASSERT_TRUE(summed.await_ready());
  EXPECT_EQ(summed.await_resume(), 19);
}

TEST_F(other_coroutines, are_tasks_under_the_limit_and_are_retried) {
  weir::task_queue other{io, 10};
  weir::task_queue queue{io, {.limit = 2, .retry = {.retries = 1, .delay = 0ms}}};
  const task pause = work("A", 10);
  const auto fn = [&](int input, weir::attempt& now) -> lazy {
    std::ignore = co_await other.run(pause, weir::use_awaiter);
    if (input == 2 && now.number() == 1) throw std::runtime_error{"once"};
    co_return input * 10;
  };
  std::vector<int> seen;
  run([&]() -> asio::awaitable<void> {
    for (const auto& each : co_await queue.map(std::views::iota(0, 4), fn)) seen.push_back(*each);
  });
  EXPECT_THAT(seen, ElementsAre(0, 10, 20, 30));
  EXPECT_EQ(calls.size(), 5U);
  EXPECT_EQ(peak, 2);
}

class callback_tasks : public simulated {};

TEST_F(callback_tasks, hold_their_slots_until_done_and_are_retried) {
  weir::task_queue queue{io, {.limit = 1, .retry = {.retries = 1, .delay = 0ms}}};
  const auto fails_once = weir::from_callback<int>([this](const weir::done<int>& done, weir::attempt& call) {
    starts.push_back(now());
    at(static_cast<int>(now()) + 10, [done, number = call.number()] {
      done(number == 1 ? weir::result<int>{weir::fail("once")} : weir::result<int>{5});
      done(6);
    });
  });
  auto first = queue.add(fails_once);
  auto second = queue.add(fails_once);
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 10, 20, 30));
  EXPECT_EQ(first.get() + second.get(), 10);
}

TEST_F(callback_tasks, one_that_throws_after_handing_on_its_done_keeps_its_slot) {
  weir::task_queue queue{io, 1};
  auto job = queue.add(weir::from_callback<void>([this](const weir::done<void>& done) {
    at(10, done);
    throw std::runtime_error{"too late"};
  }));
  queue.add(work("A", 0)).detach();
  time.run();
  EXPECT_THROW(job.get(), std::runtime_error);
  EXPECT_THAT(calls, ElementsAre("A@10"));
}

TEST_F(callback_tasks, a_done_that_is_dropped_fails_the_task) {
  weir::task_queue queue{io};
  auto job = queue.add(weir::from_callback<void>([](const weir::done<void>& /*dropped*/) {}));
  time.run();
  EXPECT_THAT(job.wait(weir::blocking).error().message(), HasSubstr("without being called"));
}

TEST_F(callback_tasks, hear_of_a_timeout_through_the_token) {
  weir::task_queue queue{io, {.timeout = 20ms}};
  std::optional<std::stop_callback<std::function<void()>>> on_stop;
  auto job =
      queue.add(weir::from_callback<void>([&](const weir::done<void>& done, const std::stop_token& stop) {
        on_stop.emplace(stop, [done] { done(weir::fail("aborted")); });
      }));
  time.run();
  EXPECT_EQ(outcome(job), "timed_out");
  EXPECT_EQ(now(), 20);
}

TEST(callbacks_on_threads, may_end_on_any_thread) {
  asio::thread_pool elsewhere{2};
  const auto fn = weir::from_callback<int>([&](int input, const weir::done<int>& done) {
    asio::post(elsewhere, [done, input] { done(input + 1); });
  });
  const auto results = weir::map_with_limit(std::views::iota(0, 300), fn, 8, weir::blocking);
  ASSERT_EQ(results.size(), 300U);
  for (std::size_t i = 0; i < results.size(); ++i) ASSERT_EQ(*results[i], static_cast<int>(i) + 1);
}

#if WEIR_ASIO_VERSION >= 102600
TEST_F(callback_tasks, an_erased_handler_is_a_token) {
  weir::task_queue queue{io};
  std::string seen;
  asio::any_completion_handler<void(weir::result<void>)> erased{
      [&](const weir::result<void>& ended) { seen = outcome(ended); }};
  queue.run(work("A", 1), std::move(erased));
  time.run();
  EXPECT_EQ(seen, "ok");
}
#endif

}  // namespace
