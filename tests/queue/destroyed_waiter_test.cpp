// A coroutine that is not Asio's is destroyed while it waits for tasks that may use its frame.

#include <atomic>
#include <cstdlib>
#include <memory>
#include <ranges>
#include <thread>

#include "support/latch.hpp"
#include "support/lazy.hpp"
#include "support/simulated.hpp"

#include WEIR_ASIO_HEADER(thread_pool.hpp)

namespace {

class destroyed_waiter : public simulated {};

TEST_F(destroyed_waiter, cancels_what_it_waits_for) {
  weir::task_queue queue{io};
  const task slow = work("A", 100);
  const auto body = [&]() -> lazy {
    std::ignore = co_await queue.run(slow, weir::use_awaiter);
    ADD_FAILURE() << "resumed";
    co_return 0;
  };
  auto waiting = std::make_unique<lazy>(body());
  waiting->start();
  at(10, [&] { waiting.reset(); });
  time.run();
  EXPECT_EQ(queue.stats().cancelled, 1U);
  EXPECT_EQ(now(), 10);
}

// Each task goes on after its stop, and then writes to the frame.
void expect_tasks_to_end_before_the_frame(weir::task_queue& queue) {
  latch started{2};
  int ended_in_time = -1;
  const auto body = [&]() -> lazy {
    std::vector<int> ended(2);
    const std::shared_ptr<void> count{nullptr, [&](void* /*none*/) { ended_in_time = ended[0] + ended[1]; }};
    const auto outstay = [&](int& flag, const std::stop_token& stop) {
      started.count_down();
      while (!stop.stop_requested()) std::this_thread::yield();
      std::this_thread::sleep_for(5ms);
      flag = 1;
    };
    std::ignore = co_await queue.map(ended, outstay, weir::use_awaiter);
    co_return 0;
  };
  auto waiting = std::make_unique<lazy>(body());
  waiting->start();
  started.wait();
  waiting.reset();
  EXPECT_EQ(ended_in_time, 2);
}

TEST_F(destroyed_waiter, outlasts_its_tasks_on_own_threads) {
  weir::task_queue queue{2};
  expect_tasks_to_end_before_the_frame(queue);
}

TEST_F(destroyed_waiter, outlasts_its_tasks_on_a_pool) {
  asio::thread_pool pool{2};
  weir::task_queue queue{pool, 2};
  expect_tasks_to_end_before_the_frame(queue);
}

TEST_F(destroyed_waiter, outlasts_a_suspended_task_that_another_thread_resumes) {
  asio::thread_pool pool{1};
  weir::task_queue queue{pool, 1};
  latch started{1};
  std::atomic<bool> has_ended = false;
  const auto outstay = [&]() -> asio::awaitable<void> {
    co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation{});
    started.count_down();
    co_await weir::sleep(20ms);
    has_ended = true;
  };
  const auto body = [&]() -> lazy {
    std::ignore = co_await queue.run(outstay, weir::use_awaiter);
    co_return 0;
  };
  auto waiting = std::make_unique<lazy>(body());
  waiting->start();
  started.wait();
  waiting.reset();
  EXPECT_TRUE(has_ended);
}

TEST_F(destroyed_waiter, may_be_destroyed_by_its_own_task) {
  weir::task_queue queue{1};
  latch has_begun{1};
  std::unique_ptr<lazy> waiting;
  const auto destroy = [&] {
    has_begun.wait();
    waiting.reset();
  };
  const auto body = [&]() -> lazy {
    std::ignore = co_await queue.run(destroy, weir::use_awaiter);
    co_return 0;
  };
  waiting = std::make_unique<lazy>(body());
  waiting->start();
  has_begun.count_down();
  queue.on_idle(weir::blocking);
  EXPECT_FALSE(waiting);
}

TEST_F(destroyed_waiter, that_one_of_its_tasks_destroys_outlasts_the_others) {
  weir::task_queue queue{2};
  latch ready{3};
  latch destroyed{1};
  std::atomic<bool> has_other_ended = false;
  bool was_in_time = false;
  std::unique_ptr<lazy> waiting;
  const auto destroy_or_outstay = [&](int input, const std::stop_token& stop) {
    ready.count_down();
    ready.wait();
    if (input == 0) {
      waiting.reset();
      was_in_time = has_other_ended;
      return destroyed.count_down();
    }
    while (!stop.stop_requested()) std::this_thread::yield();
    std::this_thread::sleep_for(5ms);
    has_other_ended = true;
  };
  const auto body = [&]() -> lazy {
    std::ignore = co_await queue.map(std::views::iota(0, 2), destroy_or_outstay, weir::use_awaiter);
    co_return 0;
  };
  waiting = std::make_unique<lazy>(body());
  waiting->start();
  ready.count_down();
  destroyed.wait();
  EXPECT_TRUE(was_in_time);
  queue.on_idle(weir::blocking);
}

// The context is stopped, so only the read itself shows that its thread is still there.
TEST_F(destroyed_waiter, outlasts_a_slow_read_of_its_range) {
  asio::io_context context;
  weir::task_queue queue{context, 1};
  latch is_reading{1};
  std::atomic<bool> has_read = false;
  const auto read_slowly = [&](int input) {
    context.stop();
    is_reading.count_down();
    std::this_thread::sleep_for(2200ms);  // Longer than weir waits for a sign of life.
    has_read = true;
    return input;
  };
  const auto body = [&]() -> lazy {
    auto inputs = std::views::iota(0, 1) | std::views::transform(read_slowly);
    const auto ignore = [](int /*input*/) {};
    std::ignore = co_await queue.map(inputs, ignore, weir::use_awaiter);
    co_return 0;
  };
  auto waiting = std::make_unique<lazy>(body());
  waiting->start();
  std::thread runner{[&] { context.run(); }};
  is_reading.wait();
  waiting.reset();
  EXPECT_TRUE(has_read);
  runner.join();
}

template <class Input>
asio::awaitable<std::size_t> length_later(Input text) {
  co_await weir::sleep(100ms);
  co_return text.size();
}

template <class Input, bool GivesRange = false>
lazy measure_names(weir::task_queue& queue) {
  std::vector<std::string> names(3, "a name that is too long to be stored inline");
  using given = std::conditional_t<GivesRange, std::vector<std::string>&&, std::vector<std::string>&>;
  std::ignore = co_await queue.map(static_cast<given>(names), length_later<Input>, weir::use_awaiter);
  co_return 0;
}

class destroyed_waiter_on_one_thread : public simulated {
 protected:
  void destroy_midway(lazy coroutine) {
    auto waiting = std::make_unique<lazy>(std::move(coroutine));
    waiting->start();
    at(10, [&] { waiting.reset(); });
    time.run();
  }

  weir::task_queue queue{io, 3};
};

TEST_F(destroyed_waiter_on_one_thread, leaves_tasks_that_copied_their_inputs_to_end) {
  destroy_midway(measure_names<std::string>(queue));
  EXPECT_EQ(queue.stats().cancelled, 3U);
}

TEST_F(destroyed_waiter_on_one_thread, leaves_tasks_whose_range_it_gave_away_to_end) {
  destroy_midway(measure_names<const std::string&, true>(queue));
  EXPECT_EQ(queue.stats().cancelled, 3U);
}

#ifndef _WIN32
TEST_F(destroyed_waiter_on_one_thread, never_lets_a_task_resume_with_a_dangling_input) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(destroy_midway(measure_names<const std::string&>(queue)), "Pass a container with std::move");
  EXPECT_DEATH(destroy_midway(measure_names<std::string_view>(queue)), "Pass a container with std::move");
}

asio::awaitable<void> exit_when_resumed(const int& /*input*/, bool& has_begun) {
  co_await asio::this_coro::throw_if_cancelled(false);
  const auto executor = co_await asio::this_coro::executor;
  has_begun = true;
  co_await asio::post(executor, asio::use_awaitable);
  std::_Exit(0);
}

TEST_F(destroyed_waiter_on_one_thread, never_lets_a_task_resume_that_was_about_to) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  bool has_begun = false;
  const auto task = [&](const int& input) { return exit_when_resumed(input, has_begun); };
  const auto body = [&]() -> lazy {
    const std::vector<int> inputs(1);
    std::ignore = co_await queue.map(inputs, task, weir::use_awaiter);
    co_return 0;
  };
  const auto destroy_between_handlers = [&] {
    auto waiting = std::make_unique<lazy>(body());
    waiting->start();
    while (!has_begun) io.poll_one();
    waiting.reset();
    io.poll();
  };
  EXPECT_DEATH(destroy_between_handlers(), "Pass a container with std::move");
}
#endif

TEST_F(destroyed_waiter_on_one_thread, does_no_harm_once_the_context_has_stopped) {
  auto waiting = std::make_unique<lazy>(measure_names<const std::string&>(queue));
  waiting->start();
  io.poll();
  io.stop();
  waiting.reset();
  EXPECT_EQ(queue.stats().running, 3U);
}

}  // namespace
