// Destroying an io_context, or a virtual_time, with waits under way.

#include <atomic>
#include <future>
#include <stop_token>

#include "support/latch.hpp"
#include "support/simulated.hpp"

namespace {

asio::awaitable<void> for_ever() { return weir::sleep(1h); }

TEST(lifetime, parked_handlers_are_destroyed_uncalled_with_their_context) {
  auto io = std::make_unique<asio::io_context>();
  weir::task_queue queue{*io, {.limit = 1, .max_pending = 1}};
  const auto held = std::make_shared<int>();
  bool was_called = false;
  const auto handler = [held, &was_called](auto&&... /*result*/) { was_called = true; };
  auto running = queue.add(for_ever);
  auto waiting = queue.add(for_ever);
  auto items = queue.stream(std::vector{1}, std::identity{});
  running.wait(handler);
  queue.on_idle(handler);
  queue.run(for_ever, handler);
  queue.add_when_room(for_ever, handler);
  queue.acquire(handler);
  queue.map(std::vector{1}, std::identity{}, handler);
  items.next(handler);
  weir::sleep(1h, asio::bind_executor(*io, handler));
  io->poll();

  io.reset();
  EXPECT_FALSE(was_called);
  EXPECT_EQ(held.use_count(), 2);  // Ours, and the original handler's.
  EXPECT_EQ(outcome(waiting), "cancelled");
}

TEST(lifetime, futures_and_later_calls_read_cancelled_once_the_context_is_gone) {
  auto io = std::make_unique<asio::io_context>();
  weir::task_queue queue{*io, 2};
  auto slot = queue.acquire(weir::blocking);
  auto running = queue.run(for_ever, asio::use_future);
  auto batch = queue.map(std::vector{1, 2}, std::identity{}, asio::use_future);
  io->poll();
  io.reset();

  EXPECT_EQ(outcome(running.get()), "cancelled");
  auto results = batch.get();
  EXPECT_THAT(outcomes(results), ElementsAre("cancelled", "cancelled"));
  EXPECT_EQ(outcome(queue.run(for_ever, weir::blocking)), "cancelled");
  queue.on_idle(weir::blocking);
  slot->release();
  EXPECT_EQ(queue.running(), 0U);
}

TEST(lifetime, tasks_are_destroyed_before_the_frame_that_they_borrow_from) {
  for (const bool on_strand : {false, true}) {
    std::vector<std::string> destroyed;
    const auto witness = [&](const char* name) {
      return std::shared_ptr<void>{nullptr,
                                   [&destroyed, name](void* /*none*/) { destroyed.emplace_back(name); }};
    };
    const auto child = [&](int /*input*/) -> asio::awaitable<void> {
      const auto frame = witness("task");
      asio::steady_timer timer{co_await asio::this_coro::executor, 1h};
      co_await timer.async_wait(asio::use_awaitable);
    };
    const auto parent = [&]() -> asio::awaitable<void> {
      const auto frame = witness("caller");
      const std::vector inputs{1, 2, 3};
      weir::task_queue queue{co_await asio::this_coro::executor, 2};
      co_await queue.map(inputs, child);
    };
    {
      asio::io_context io;
      asio::co_spawn(on_strand ? asio::any_io_executor{asio::make_strand(io)} : io.get_executor(), parent,
                     asio::detached);
      io.poll();
    }
    EXPECT_THAT(destroyed, ElementsAre("task", "task", "caller"));
  }
}

TEST(lifetime, a_waiters_context_may_go_before_the_queue) {
  latch context_is_gone{1};
  std::string reported;
  {
    weir::task_queue queue{
        {.on_unobserved_failure = [&](const weir::failure& unread) { reported = unread.message(); }}};
    auto job = queue.add([&] {
      context_is_gone.wait();
      return weir::fail("never delivered");
    });
    {
      asio::io_context io;
      asio::co_spawn(io, job.wait(), asio::detached);
      job.detach();
      io.poll();
    }
    context_is_gone.count_down();
  }
  EXPECT_EQ(reported, "never delivered");
}

TEST(lifetime, a_waiters_context_waits_for_tasks_on_own_threads_that_borrow_its_frame) {
  weir::task_queue queue{1};
  latch began{1};
  std::atomic<bool> ended = false;
  const auto until_stopped = [&](const std::stop_token& stop) {
    latch stopped{1};
    const std::stop_callback on_stop{stop, [&] { stopped.count_down(); }};
    began.count_down();
    stopped.wait();
    ended = true;
  };
  {
    asio::io_context io;
    asio::co_spawn(io, queue.run(until_stopped), asio::detached);
    io.poll();
    began.wait();
  }
  EXPECT_TRUE(ended);
}

TEST(lifetime, a_waiters_context_takes_its_backlog_with_it) {
  weir::task_queue queue{1};
  std::atomic<int> calls = 0;
  const auto until_stopped = [&](const std::stop_token& stop) {
    ++calls;
    while (!stop.stop_requested()) std::this_thread::yield();
  };
  {
    asio::io_context io;
    const auto ignore = asio::bind_executor(io, [](auto&& /*result*/) {});
    for (int i = 0; i < 20; ++i) queue.run(until_stopped, ignore);
    while (calls == 0) std::this_thread::yield();
  }
  queue.on_idle(weir::blocking);
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(queue.stats().cancelled, 19U);
}

TEST(lifetime, a_waiters_context_takes_its_place_in_line_for_a_permit_with_it) {
  weir::task_queue queue{{.paused = true}};
  {
    asio::io_context io;
    queue.acquire(asio::bind_executor(io, [](auto&& /*permit*/) {}));
    EXPECT_EQ(queue.pending(), 1U);
  }
  EXPECT_EQ(queue.pending(), 0U);
}

TEST(lifetime, an_executor_kept_from_a_task_works_after_the_queue_is_gone) {
  asio::io_context io;
  auto job = weir::task_queue{io}.add([]() -> asio::awaitable<asio::steady_timer> {
    co_return asio::steady_timer{co_await asio::this_coro::executor, 0ms};
  });
  io.run();
  asio::steady_timer kept = job.get();
  bool rang = false;
  kept.async_wait([&](std::error_code aborted) { rang = !aborted; });
  io.restart();
  io.run();
  EXPECT_TRUE(rang);
}

TEST(lifetime, simulated_timers_go_on_in_real_time_when_the_simulation_ends) {
  asio::io_context io;
  weir::task_queue queue{io, {.rates = {{1, 2ms}}}};
  std::vector<weir::job<void>> added;
  {
    weir::virtual_time time{io};
    EXPECT_THROW(weir::virtual_time{io}, std::logic_error);
    weir::sleep(24h, asio::bind_executor(io, asio::detached));
    time.run();
    EXPECT_EQ(time.elapsed(), 24h);
    for (int i = 0; i < 2; ++i) added.push_back(queue.add([] { return weir::sleep(1ms); }));
    io.restart();
    io.poll();
  }
  io.run();
  EXPECT_THAT(outcomes(added), ElementsAre("ok", "ok"));
}

TEST(lifetime, a_simulation_waits_for_outside_work) {
  asio::io_context io;
  weir::virtual_time time{io};
  weir::task_queue own_threads{1};
  weir::task_queue simulated_queue{io, {.rates = {{1, 1h}}}};
  own_threads.run(
      [&] {
        for (int i = 0; i < 2; ++i) simulated_queue.add([] {}).get();
      },
      asio::bind_executor(io, asio::detached));
  time.run();
  EXPECT_EQ(time.elapsed(), 1h);
}

TEST(lifetime, callbacks_may_go_on_adding_while_a_queue_with_its_own_threads_is_destroyed) {
  int links = 0;
  std::function<void(const weir::result<void>&)> add_another;
  {
    weir::task_queue queue{2};
    add_another = [&](const weir::result<void>& /*done*/) {
      queue.on_idle(weir::blocking);
      if (++links < 20) queue.run([] { return weir::sleep(1ms); }, add_another);
    };
    queue.run([] {}, add_another);
  }
  EXPECT_EQ(links, 20);
}

}  // namespace
