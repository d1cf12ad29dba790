// Every wait is a well-behaved Asio operation.

#include <future>
#include <thread>

#include "support/latch.hpp"
#include "support/simulated.hpp"

namespace {

using tokens = simulated;

int one() { return 1; }

TEST_F(tokens, a_callback_never_runs_inside_the_initiating_call) {
  weir::task_queue queue{io};
  auto refused = queue.add(std::function<int()>{});
  int completed = 0;
  const auto count = [&](auto&&... /*result*/) { ++completed; };
  auto nothing = queue.stream(std::vector<int>{}, std::identity{});
  asio::post(io, [&] {
    refused.wait(count);
    queue.on_idle(count);
    queue.acquire(count);
    queue.add_when_room(one, count);
    queue.run(one, {.priority = 1}, count);
    queue.map(std::vector<int>{}, std::identity{}, count);
    nothing.next(count);
    nothing.stop(count);
    weir::all_settled(jobs{}, asio::bind_executor(io, count));
    weir::sleep(0ms, asio::bind_executor(io, count));
    EXPECT_EQ(completed, 0);
  });
  time.run();
  EXPECT_EQ(completed, 10);
}

TEST_F(tokens, use_awaitable_starts_nothing_before_it_is_awaited_but_has_copied_the_key) {
  weir::task_queue queue{io, {.per_key_limit = 1}};
  queue.add(work("A", 10), {.key = "a key too long to be stored inline"}).detach();
  run([&]() -> asio::awaitable<void> {
    auto later = queue.run(work("B", 10), {.key = std::string{"a key too long to be stored inline"}});
    EXPECT_EQ(queue.pending(), 0U);
    EXPECT_TRUE(co_await std::move(later));
  });
  EXPECT_THAT(calls, ElementsAre("A@0", "B@10"));
}

TEST_F(tokens, a_future_is_ready_when_the_context_has_run) {
  weir::task_queue queue{io};
  auto value = queue.run(one, asio::use_future);
  auto idle = queue.on_idle(asio::use_future);
  time.run();
  ASSERT_EQ(value.wait_for(0s), std::future_status::ready);
  EXPECT_EQ(*value.get(), 1);
  EXPECT_EQ(idle.wait_for(0s), std::future_status::ready);
}

TEST(threaded_tokens, a_handler_runs_on_its_own_executor_and_keeps_that_running) {
  weir::task_queue queue{1};
  asio::io_context home;
  const auto strand = asio::make_strand(home);
  latch home_is_running{1};
  bool ran_on_strand = false;
  queue.run([&] { home_is_running.wait(); },
            asio::bind_executor(strand, [&](const weir::result<void>& /*done*/) {
              ran_on_strand = strand.running_in_this_thread();
            }));
  home.poll();
  EXPECT_FALSE(home.stopped());
  home_is_running.count_down();
  home.run();
  EXPECT_TRUE(ran_on_strand);
}

TEST(threaded_tokens, a_future_of_a_function_works) {
  weir::task_queue queue{1};
  EXPECT_EQ(queue.run(one, asio::use_future([](weir::result<int> result) { return *result + 1; })).get(), 2);
}

TEST(threaded_tokens, a_job_can_be_waited_for_after_its_queue_and_threads_are_gone) {
  weir::job<int> job = weir::task_queue{1}.add(one);
  std::promise<int> delivered;
  auto value = delivered.get_future();
  job.wait([kept = std::move(delivered)](weir::result<int> result) mutable { kept.set_value(*result); });
  EXPECT_EQ(value.get(), 1);
}

TEST_F(tokens, blocking_on_the_simulating_thread_throws_and_leaves_the_job_usable) {
  weir::task_queue queue{io};
  auto job = queue.add(work("A", 10));
  at(1, [&] {
    EXPECT_EQ(code_thrown_by([&] { job.get(); }), weir::errc::would_deadlock);
    EXPECT_EQ(code_thrown_by([&] { queue.on_idle(weir::blocking); }), weir::errc::would_deadlock);
    EXPECT_EQ(code_thrown_by([&] { static_cast<void>(queue.run(work("B", 0), weir::blocking)); }),
              weir::errc::would_deadlock);
    EXPECT_EQ(code_thrown_by(
                  [&] { static_cast<void>(queue.map(std::vector{1}, std::identity{}, weir::blocking)); }),
              weir::errc::would_deadlock);
    jobs one_more;
    one_more.push_back(queue.add(work("C", 0)));
    EXPECT_EQ(
        code_thrown_by([&] { static_cast<void>(weir::all_settled(std::move(one_more), weir::blocking)); }),
        weir::errc::would_deadlock);
  });
  time.run();
  EXPECT_EQ(outcome(job), "ok");
  EXPECT_THAT(calls, ElementsAre("A@0", "C@1"));
}

TEST_F(tokens, blocking_that_need_not_wait_is_allowed_anywhere) {
  weir::task_queue queue{io};
  at(0, [&] {
    queue.on_idle(weir::blocking);
    EXPECT_TRUE(queue.acquire(weir::blocking));
    queue.add_when_room(work("A", 0), weir::blocking).detach();
  });
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0"));
}

std::future<std::error_code> block_on(const asio::any_io_executor& executor, weir::task_queue& queue) {
  return asio::post(executor,
                    asio::use_future([&] { return code_thrown_by([&] { queue.add(one).get(); }); }));
}

TEST(threaded_tokens, blocking_on_a_strand_or_a_pool_of_one_throws) {
  asio::thread_pool two{2};
  asio::thread_pool single{1};
  for (const asio::any_io_executor& serial :
       std::vector<asio::any_io_executor>{asio::make_strand(two), single.get_executor()}) {
    weir::task_queue queue{serial};
    EXPECT_EQ(block_on(serial, queue).get(), weir::errc::would_deadlock);
  }
  weir::task_queue parallel{two};
  EXPECT_EQ(block_on(two.get_executor(), parallel).get(), std::error_code{});
}

TEST(threaded_tokens, blocking_on_jobs_of_several_queues_throws_if_any_needs_this_thread) {
  weir::task_queue own{{.paused = true}};
  asio::thread_pool pool{1};
  weir::task_queue borrowed{pool};
  const auto block = [&] {
    std::vector<weir::job<void>> both;
    both.push_back(own.add([] {}));
    both.push_back(borrowed.add([] {}));
    return code_thrown_by([&] { static_cast<void>(weir::all_settled(std::move(both), weir::blocking)); });
  };
  EXPECT_EQ(asio::post(pool, asio::use_future(block)).get(), weir::errc::would_deadlock);
}

TEST(threaded_tokens, a_thread_that_waits_for_another_queue_may_still_come_back_to_its_pool) {
  weir::task_queue own{{.paused = true}};
  asio::thread_pool pool{2};
  weir::task_queue borrowed{pool};
  latch has_run{1};
  asio::post(pool, [&] {
    std::vector<weir::job<void>> both;
    both.push_back(borrowed.add([&] { has_run.count_down(); }));
    both.push_back(own.add([] {}));
    static_cast<void>(weir::all_settled(std::move(both), weir::blocking));
  });
  has_run.wait();
  borrowed.on_idle(weir::blocking);
  auto thrown = block_on(pool.get_executor(), borrowed);
  EXPECT_EQ(thrown.wait_for(100ms), std::future_status::timeout);
  own.resume();
  EXPECT_EQ(thrown.get(), std::error_code{});
  pool.join();
}

TEST(threaded_tokens, blocking_on_an_io_context_throws_only_if_no_other_thread_runs_it) {
  for (const int threads : {1, 2}) {
    asio::io_context io;
    weir::task_queue queue{io};
    auto thrown = block_on(io.get_executor(), queue);
    std::vector<std::jthread> running;
    running.reserve(2);
    for (int i = 0; i < threads; ++i) running.emplace_back([&] { io.run(); });
    EXPECT_EQ(thrown.get(), threads == 1 ? weir::errc::would_deadlock : std::error_code{});
  }
}

TEST(threaded_tokens, the_last_free_thread_of_a_pool_may_not_block) {
  asio::thread_pool pool{2};
  weir::task_queue queue{pool, 4};
  latch both_run{2};
  const auto parent = [&](int /*input*/) {
    both_run.arrive_and_wait();
    return queue.add(one).get();
  };
  auto results = queue.map(std::vector{1, 2}, parent, weir::blocking);
  EXPECT_THAT(outcomes(results), testing::UnorderedElementsAre("ok", "would_deadlock"));
}

TEST_F(tokens, blocking_before_the_simulation_runs_throws) {
  weir::task_queue queue{io};
  std::jthread{[] {}}.join();  // So that the process is not known to have one thread.
  EXPECT_EQ(code_thrown_by([&] { queue.add(one).get(); }), weir::errc::would_deadlock);
}

TEST_F(tokens, a_handler_on_an_old_style_strand_belongs_to_its_context) {
  asio::io_context::strand strand{io};
  bool ran_on_strand = false;
  weir::sleep(1h, asio::bind_executor(strand, [&](const std::exception_ptr& /*none*/) {
                ran_on_strand = strand.running_in_this_thread();
              }));
  time.run();
  EXPECT_TRUE(ran_on_strand);
}

}  // namespace
