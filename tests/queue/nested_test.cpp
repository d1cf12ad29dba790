// Tasks that wait for their own queue.

#include <ranges>

#include "support/latch.hpp"
#include "support/simulated.hpp"

namespace {

using namespace asio::experimental::awaitable_operators;

class nested : public simulated {
 protected:
  /// After `delay`, waits for `child`, and passes on its result.
  static task parent(weir::task_queue& queue, task child, weir::task_options options = {}, int delay = 1) {
    return [&queue, child = std::move(child), options, delay]() -> step {
      co_await weir::sleep(std::chrono::milliseconds{delay});
      co_return co_await queue.run(child, options);
    };
  }

  std::vector<std::string> outcomes_of_parents(int limit, int parents) {
    weir::task_queue queue{io, limit};
    jobs added;
    for (int i = 0; i < parents; ++i) added.push_back(queue.add(parent(queue, work("child", 10))));
    time.run();
    return outcomes(added);
  }
};

TEST_F(nested, when_parents_hold_every_slot_one_child_fails_and_the_other_runs) {
  EXPECT_THAT(outcomes_of_parents(2, 2), ElementsAre("ok", "would_deadlock"));
  EXPECT_EQ(calls.size(), 1U);
}

TEST_F(nested, with_one_slot_to_spare_every_child_runs) {
  EXPECT_THAT(outcomes_of_parents(3, 2), ElementsAre("ok", "ok"));
}

TEST_F(nested, a_child_waits_for_an_unrelated_task_to_free_a_slot) {
  weir::task_queue queue{io, 2};
  queue.add(work("other", 100)).detach();
  auto job = queue.add(parent(queue, work("child", 10)));
  time.run();
  EXPECT_EQ(outcome(job), "ok");
  EXPECT_THAT(calls, ElementsAre("other@0", "child@100"));
}

TEST_F(nested, a_chain_finishes_if_it_fits_and_fails_at_its_end_if_not) {
  for (const int limit : {3, 2}) {
    weir::task_queue queue{io, limit};
    auto job = queue.add(parent(queue, parent(queue, work("grandchild", 10))));
    time.run();
    EXPECT_EQ(outcome(job), limit == 3 ? "ok" : "would_deadlock");
  }
}

TEST_F(nested, a_child_that_needs_its_parents_key_or_weight_fails_at_once_while_others_run) {
  weir::task_queue queue{io, {.limit = 4, .per_key_limit = 1}};
  queue.add(work("other", 100)).detach();
  auto keyed = queue.add(parent(queue, work("child", 10), {.key = "k"}), {.key = "k"});
  auto heavy = queue.add(parent(queue, work("child", 10), {.weight = 4}));
  at(2, [&] {
    EXPECT_EQ(outcome(keyed), "would_deadlock");
    EXPECT_EQ(outcome(heavy), "would_deadlock");
  });
  time.run();
}

TEST_F(nested, a_child_behind_a_task_that_needs_the_parents_slot_fails) {
  weir::task_queue queue{io, 3};
  queue.add(work("other", 100)).detach();
  auto job = queue.add(parent(queue, work("child", 10)));
  queue.add(work("heavy", 10), {.weight = 3}).detach();
  at(2, [&] { EXPECT_EQ(outcome(job), "would_deadlock"); });
  time.run();
  EXPECT_THAT(calls, ElementsAre("other@0", "heavy@100"));
}

TEST_F(nested, a_child_ahead_of_such_a_task_runs) {
  weir::task_queue queue{io, 2};
  auto job = queue.add(parent(queue, work("child", 10), {.priority = 1}));
  queue.add(work("heavy", 10), {.weight = 2}).detach();
  time.run();
  EXPECT_EQ(outcome(job), "ok");
}

TEST_F(nested, waiting_for_room_that_only_the_parent_could_make_fails) {
  weir::task_queue queue{io, {.limit = 1, .max_pending = 1}};
  const task child = work("child", 10);
  auto job = queue.add([&]() -> step {
    auto added = co_await queue.add_when_room(child);
    co_return co_await added.wait();
  });
  queue.add(work("backlog", 10)).detach();
  time.run();
  EXPECT_EQ(outcome(job), "would_deadlock");
  EXPECT_THAT(calls, ElementsAre("backlog@0"));
}

TEST_F(nested, lowering_the_limit_is_checked_too) {
  weir::task_queue queue{io, 2};
  queue.add(work("other", 100)).detach();
  auto job = queue.add(parent(queue, work("child", 10)));
  at(50, [&] {
    EXPECT_FALSE(job.ready());
    queue.set_limit(1);
  });
  at(51, [&] { EXPECT_EQ(outcome(job), "would_deadlock"); });
  time.run();
}

TEST_F(nested, a_child_held_by_a_rate_a_pause_a_permit_or_a_back_off_is_no_deadlock) {
  weir::task_queue queue{io, {.limit = 2, .rates = {{1, 100ms}}, .retry = {.retries = 1}}};
  auto job = queue.add(parent(queue, work("child", 10, {weir::fail("once"), weir::throttled(1s)})));
  weir::permit slot;
  queue.acquire([&](weir::result<weir::permit> given) { slot = *std::move(given); });
  at(300, [&] {
    queue.pause();
    slot.release();
  });
  at(400, [&] { queue.resume(); });
  time.run();
  EXPECT_EQ(outcome(job), "ok");
}

TEST_F(nested, every_kind_of_wait_is_checked) {
  weir::task_queue queue{io, 1};
  const std::vector<int> two{1, 2};
  std::vector<std::string> seen;
  auto job = queue.add([&]() -> asio::awaitable<void> {
    for (const auto& each : co_await queue.map(two, std::identity{})) seen.push_back(outcome(each));
    for (const auto& each : co_await weir::all_settled(add_all(queue, 2, 10))) seen.push_back(outcome(each));
    auto items = queue.stream(two, std::identity{});
    while (const auto next = co_await items.next()) seen.push_back(outcome(next->result));
    seen.push_back(outcome(co_await queue.acquire()));
    co_await queue.on_idle();
  });
  time.run();
  EXPECT_EQ(seen, std::vector<std::string>(7, "would_deadlock"));
  EXPECT_EQ(outcome(job), "would_deadlock");
}

TEST_F(nested, waits_that_do_not_hold_up_the_task_are_no_deadlock) {
  weir::task_queue queue{io, 1};
  const task child = work("child", 10);
  std::vector<std::string> seen;
  const auto note = [&](const weir::result<void>& result) { seen.push_back(outcome(result)); };
  auto job = queue.add([&]() -> asio::awaitable<void> {
    queue.run(child, note);
    queue.on_idle([&](const std::exception_ptr& failed) { seen.emplace_back(failed ? "failed" : "idle"); });
    asio::co_spawn(
        co_await asio::this_coro::executor, queue.run(child),
        [&](const std::exception_ptr& /*none*/, const weir::result<void>& result) { note(result); });
    const auto winner = co_await (queue.run(child) || weir::sleep(50ms));
    EXPECT_EQ(winner.index(), 1U);
  });
  time.run();
  EXPECT_THAT(seen, testing::UnorderedElementsAre("ok", "ok", "idle"));
}

TEST_F(nested, a_stream_cannot_be_stopped_and_waited_for_by_its_own_task) {
  weir::task_queue queue{io};
  std::optional<weir::stream<void>> items;
  std::error_code thrown;
  items = queue.stream(std::vector{1},
                       [&](int /*input*/) { thrown = code_thrown_by([&] { items->stop(weir::blocking); }); });
  items->next(asio::detached);
  time.run();
  EXPECT_EQ(thrown, weir::errc::would_deadlock);
}

TEST(nested_on_own_threads, blocking_parents_are_checked_too) {
  for (const int limit : {2, 3}) {
    weir::task_queue queue{limit};
    latch both_run{2};
    const auto parent = [&] {
      both_run.arrive_and_wait();
      queue.add([] {}).get();
    };
    std::vector<weir::job<void>> added;
    added.push_back(queue.add(parent));
    added.push_back(queue.add([&]() -> asio::awaitable<void> {
      co_await weir::sleep(0ms);
      parent();
    }));
    auto results = weir::all_settled(std::move(added), weir::blocking);
    EXPECT_THAT(outcomes(results), testing::UnorderedElementsAre("ok", limit == 2 ? "would_deadlock" : "ok"));
    EXPECT_EQ(outcome(queue.run([&] { queue.on_idle(weir::blocking); }, weir::blocking)), "would_deadlock");
  }
}

}  // namespace
