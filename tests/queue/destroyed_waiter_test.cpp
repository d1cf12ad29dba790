// A coroutine that is not Asio's is destroyed while it waits for tasks that may use its frame.

#include <atomic>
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
  std::optional<lazy> waiting{body()};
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
  std::optional<lazy> waiting{body()};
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
  std::optional<lazy> waiting{body()};
  waiting->start();
  started.wait();
  waiting.reset();
  EXPECT_TRUE(has_ended);
}

TEST_F(destroyed_waiter, may_be_destroyed_by_its_own_task) {
  weir::task_queue queue{1};
  latch has_begun{1};
  std::optional<lazy> waiting;
  const auto destroy = [&] {
    has_begun.wait();
    waiting.reset();
  };
  const auto body = [&]() -> lazy {
    std::ignore = co_await queue.run(destroy, weir::use_awaiter);
    co_return 0;
  };
  waiting.emplace(body());
  waiting->start();
  has_begun.count_down();
  queue.on_idle(weir::blocking);
  EXPECT_FALSE(waiting);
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
    std::optional<lazy> waiting{std::move(coroutine)};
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
  EXPECT_DEATH(destroy_midway(measure_names<const std::string&>(queue)), "Pass the range with std::move");
  EXPECT_DEATH(destroy_midway(measure_names<std::string_view>(queue)), "Pass the range with std::move");
}
#endif

TEST_F(destroyed_waiter_on_one_thread, does_no_harm_once_the_context_has_stopped) {
  std::optional<lazy> waiting{measure_names<const std::string&>(queue)};
  waiting->start();
  io.poll();
  io.stop();
  waiting.reset();
  EXPECT_EQ(queue.stats().running, 3U);
}

}  // namespace
