// Own threads, pools and strands.

#include <atomic>
#include <future>
#include <mutex>
#include <ranges>
#include <set>
#include <stop_token>
#include <thread>

#include "support/latch.hpp"
#include "support/simulated.hpp"

namespace {

using namespace asio::experimental::awaitable_operators;

weir::failure fail_when_stopped(const std::stop_token& stop) {
  latch stopped{1};
  const std::stop_callback on_stop{stop, [&] { stopped.count_down(); }};
  stopped.wait();
  return weir::fail("stopped");
}

TEST(own_threads, as_many_blocking_tasks_as_the_limit_run_at_once) {
  weir::task_queue queue{2};
  queue.set_limit(24);
  latch all_run{24};
  auto results =
      queue.map(std::views::iota(0, 24), [&](int /*n*/) { all_run.arrive_and_wait(); }, weir::blocking);
  EXPECT_EQ(outcomes(results), std::vector<std::string>(24, "ok"));
}

TEST(own_threads, threads_are_made_only_as_needed) {
  weir::task_queue queue{1000};
  std::set<std::thread::id> used;
  for (int i = 0; i < 200; ++i) used.insert(queue.add([] { return std::this_thread::get_id(); }).get());
  EXPECT_LE(used.size(), 8U);  // Usually 2, but a thread may still be clearing up after the last task.
  EXPECT_FALSE(used.contains(std::this_thread::get_id()));
}

TEST(own_threads, timeouts_fire_while_every_slot_blocks) {
  weir::task_queue queue{{.limit = 3, .timeout = 5ms}};
  auto results = queue.map(
      std::views::iota(0, 6), [](int /*n*/, const std::stop_token& stop) { return fail_when_stopped(stop); },
      weir::blocking);
  EXPECT_EQ(outcomes(results), std::vector<std::string>(6, "timed_out"));
}

TEST(own_threads, destruction_resumes_and_waits_for_tasks_added_meanwhile_and_for_callbacks) {
  int depth = 0;
  bool was_told = false;
  std::function<void()> descend;
  {
    weir::task_queue queue{{.paused = true}};
    descend = [&] {
      queue.pause();
      if (++depth < 100) queue.add(descend).detach();
    };
    queue.add(descend).detach();
    queue.on_idle([&](const std::exception_ptr& /*none*/) { was_told = true; });
  }
  EXPECT_EQ(depth, 100);
  EXPECT_TRUE(was_told);
}

TEST(own_threads, destruction_does_not_wait_for_what_a_task_left_behind) {
  const auto held = std::make_shared<int>();
  {
    weir::task_queue queue{1};
    queue
        .add([&]() -> asio::awaitable<void> {
          const auto executor = co_await asio::this_coro::executor;
          asio::co_spawn(executor, weir::sleep(1h), [held](const std::exception_ptr& /*none*/) {});
        })
        .get();
  }
  EXPECT_EQ(held.use_count(), 1);
}

TEST(own_threads, a_task_may_destroy_its_queue_and_the_rest_still_run) {
  auto queue = std::make_unique<weir::task_queue>(1);
  latch all_added{1};
  auto destroyer = queue->add([&] {
    all_added.wait();
    queue.reset();
  });
  auto later = queue->add([] { return 7; });
  all_added.count_down();
  destroyer.get();
  EXPECT_EQ(later.get(), 7);
}

TEST(own_threads, cancelling_the_task_that_holds_the_last_reference_destroys_the_queue) {
  auto queue = std::make_shared<weir::task_queue>(weir::queue_options{.paused = true});
  auto holder = queue->add([queue] {});
  auto other = queue->add([] { return 7; });
  queue.reset();
  holder.cancel();
  EXPECT_EQ(other.get(), 7);
}

TEST(own_threads, a_stream_outlives_its_queue) {
  auto items = weir::task_queue{2}.stream(std::views::iota(0, 100), std::identity{});
  int sum = 0;
  while (const auto next = items.next(weir::blocking)) sum += *next->result;
  EXPECT_EQ(sum, 4950);
}

TEST(own_threads, the_free_functions_make_threads_for_tokens_without_an_executor) {
  const auto in_threes = [](latch& all_run) {
    return [&all_run](int n) {
      all_run.arrive_and_wait();
      return n;
    };
  };
  const std::vector inputs{1, 2, 3};
  latch blocking{3};
  latch future{3};
  latch callback{3};
  EXPECT_EQ(*weir::map_with_limit(inputs, in_threes(blocking), weir::blocking).at(2), 3);
  EXPECT_EQ(*weir::map_with_limit(inputs, in_threes(future), 3, asio::use_future).get().at(2), 3);
  std::promise<std::size_t> delivered;
  auto size = delivered.get_future();
  weir::map_with_limit(
      inputs, in_threes(callback),
      [kept = std::move(delivered)](const auto& results) mutable { kept.set_value(results.size()); });
  EXPECT_EQ(size.get(), 3U);
}

TEST(own_threads, rates_hold_on_the_real_clock_as_the_queue_waits_them_out) {
  const auto began = std::chrono::steady_clock::now();
  weir::task_queue queue{{.limit = 4, .rates = {{2, 10ms}}}};
  const auto called = queue.map(
      std::views::iota(0, 7), [](int /*n*/) { return std::chrono::steady_clock::now(); }, weir::blocking);
  EXPECT_GE(*called.back() - began, 30ms);  // A lower bound, which no slow machine can break.
}

TEST(borrowed_threads, tasks_run_in_parallel_on_a_pool_also_in_a_batch_inside_a_task) {
  asio::thread_pool pool{3};
  weir::task_queue queue{pool, 1};
  latch all_run{3};
  const auto meet = [&](int /*n*/) -> asio::awaitable<void> { co_return all_run.arrive_and_wait(); };
  auto results = queue.add([&] { return weir::map_with_limit(std::views::iota(0, 3), meet); }).get();
  EXPECT_THAT(outcomes(results), ElementsAre("ok", "ok", "ok"));
}

// Its two halves share a plain counter, so ThreadSanitizer sees any overlap, and a lost update shows too.
asio::awaitable<int> count_in_two_halves(int /*input*/) {
  int count = 0;
  const auto half = [&]() -> asio::awaitable<void> {
    for (int i = 0; i < 200; ++i) {
      co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
      const int seen = count;
      std::this_thread::yield();
      count = seen + 1;
    }
  };
  co_await (half() && half());
  co_return count;
}

TEST(borrowed_threads, one_task_is_never_on_two_threads_at_once) {
  asio::thread_pool pool{4};
  for (const asio::any_io_executor& executor :
       std::vector<asio::any_io_executor>{pool.get_executor(), asio::system_executor{}}) {
    weir::task_queue queue{executor, 2};
    for (const auto& each : queue.map(std::views::iota(0, 8), count_in_two_halves, weir::blocking)) {
      EXPECT_EQ(*each, 400);
    }
  }
}

TEST(borrowed_threads, given_a_strand_all_tasks_run_on_it) {
  asio::thread_pool pool{4};
  const auto strand = asio::make_strand(pool);
  weir::task_queue queue{strand, 8};
  const auto plain = [&](int /*n*/) { return strand.running_in_this_thread(); };
  const auto coroutine = [&](int n) -> asio::awaitable<bool> {
    co_await weir::sleep(0ms);
    co_return plain(n);
  };
  for (const auto& each : queue.map(std::views::iota(0, 50), plain, weir::blocking)) EXPECT_TRUE(*each);
  for (const auto& each : queue.map(std::views::iota(0, 50), coroutine, weir::blocking)) EXPECT_TRUE(*each);
}

TEST(real_clock, slow_plain_tasks_let_other_handlers_in_after_each) {
  asio::io_context io;
  weir::task_queue queue{io, 4};
  std::string order;
  for (int i = 0; i < 3; ++i) {
    queue
        .add([&] {
          order += 't';
          asio::post(io, [&] { order += 'h'; });
          std::this_thread::sleep_for(1ms);
        })
        .detach();
  }
  io.run();
  EXPECT_EQ(order.find("ttt"), std::string::npos) << order;
}

TEST(borrowed_threads, a_task_that_ends_on_another_executor_does_not_take_the_next_along) {
  asio::thread_pool home{1};
  asio::thread_pool elsewhere{1};
  const auto stray = [&](int /*input*/) -> asio::awaitable<bool> {
    const bool began_at_home = home.get_executor().running_in_this_thread();
    co_await asio::post(asio::bind_executor(elsewhere, asio::use_awaitable));
    co_return began_at_home;
  };
  for (const asio::any_io_executor& executor :
       std::vector<asio::any_io_executor>{home.get_executor(), asio::make_strand(home)}) {
    weir::task_queue queue{executor, 1};
    for (const auto& each : queue.map(std::views::iota(0, 20), stray, weir::blocking)) EXPECT_TRUE(*each);
  }
}

TEST(own_threads, blocking_callbacks_and_coroutines_get_threads_too) {
  latch all_run{12};
  weir::task_queue queue{12};
  for (int i = 0; i < 6; ++i) {
    queue.acquire([&](const weir::result<weir::permit>& /*slot*/) { all_run.arrive_and_wait(); });
    queue.add([&]() -> asio::awaitable<void> { co_return all_run.arrive_and_wait(); }).detach();
  }
  queue.on_idle(weir::blocking);
  EXPECT_EQ(queue.stats().succeeded, 12U);
}

TEST(own_threads, a_capture_of_a_map_may_use_the_queue_as_it_is_destroyed) {
  for (const bool has_another_in_line : {false, true}) {
    weir::task_queue queue{{.limit = 1, .paused = true}};
    std::shared_ptr<void> flush{nullptr, [&](void* /*nothing*/) { queue.add([] {}).get(); }};
    auto task = [&, held = std::move(flush)](int /*id*/) {
      if (has_another_in_line) queue.add([] {}).detach();
    };
    auto mapped = queue.map(std::vector{1}, std::move(task), asio::use_future);
    queue.resume();
    EXPECT_TRUE(mapped.get().at(0));
    EXPECT_EQ(queue.stats().succeeded, has_another_in_line ? 3U : 2U);
  }
}

TEST(own_threads, a_range_may_wait_for_a_permit_as_its_reader_steps_it) {
  weir::task_queue pace{1};
  const auto is_permitted = [&](int /*id*/) { return bool{pace.acquire(asio::use_future).get()}; };
  weir::task_queue queue{1};
  queue.close();
  auto refused = queue.stream(std::views::iota(0) | std::views::take_while(is_permitted), std::identity{});
  EXPECT_EQ(outcome(refused.next(asio::use_future).get().value().result), "closed");
  EXPECT_EQ(pace.running(), 0U);
}

TEST(own_threads, what_a_task_left_on_its_executor_holds_up_no_later_task) {
  std::promise<int> later;
  auto value = later.get_future();
  weir::task_queue queue{1};
  const auto seven = []() -> asio::awaitable<int> { co_return 7; };
  const auto leave_behind = [&]() -> asio::awaitable<void> {
    const auto executor = co_await asio::this_coro::executor;
    asio::post(executor, [&] { later.set_value(queue.add(seven).get()); });
  };
  queue.add(leave_behind).get();
  EXPECT_EQ(value.get(), 7);
}

}  // namespace
