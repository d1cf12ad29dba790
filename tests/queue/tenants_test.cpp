// Keeping keys apart, and shedding load.

#include "support/simulated.hpp"

namespace {

using tenants = simulated;

TEST_F(tenants, with_fair_keys_they_take_turns_within_a_priority) {
  weir::task_queue queue{io, {.limit = 1, .fair_keys = true}};
  for (const char* name : {"a1", "a2", "a3", "a4"}) queue.add(work(name, 10), {.key = "a"}).detach();
  for (const char* name : {"1", "2"}) queue.add(work(name, 10)).detach();
  at(25, [&] {
    for (const char* name : {"b1", "b2"}) queue.add(work(name, 10), {.key = "b"}).detach();
  });
  at(55, [&] { queue.add(work("urgent", 10), {.priority = 1, .key = "a"}).detach(); });
  time.run();
  EXPECT_THAT(calls,
              ElementsAre("a1@0", "a2@10", "1@20", "a3@30", "2@40", "b1@50", "urgent@60", "b2@70", "a4@80"));
}

TEST_F(tenants, a_full_key_refuses_or_holds_back_only_its_own_tasks) {
  weir::task_queue queue{io, {.limit = 1, .per_key_max_pending = 1}};
  jobs added;
  for (const char* name : {"a1", "a2", "a3"}) added.push_back(queue.add(work(name, 10), {.key = "a"}));
  std::int64_t admitted_at = -1;
  queue.add_when_room(work("a4", 10), {.key = "a"}, [&](weir::job<void> job) {
    admitted_at = now();
    added.push_back(std::move(job));
  });
  added.push_back(queue.add(work("b1", 10), {.key = "b"}));
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("ok", "ok", "queue_full", "ok", "ok"));
  EXPECT_THAT(calls, ElementsAre("a1@0", "a2@10", "b1@20", "a4@30"));
  EXPECT_EQ(admitted_at, 10);
}

TEST_F(tenants, a_task_that_has_not_started_within_max_wait_is_never_called) {
  weir::task_queue queue{io,
                         {.limit = 1, .retry = {.retries = 1, .delay = 1s, .jitter = 0}, .max_wait = 50ms}};
  jobs added;
  added.push_back(queue.add(work("retried", 40, {weir::fail("again")})));
  added.push_back(queue.add(work("long", 100)));
  added.push_back(queue.add(work("late", 10)));
  at(51, [&] { EXPECT_TRUE(added.back().ready()); });
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("ok", "ok", "timed_out"));
  EXPECT_THAT(calls, ElementsAre("retried@0", "long@40", "retried@1040"));
}

TEST_F(tenants, one_key_can_have_bounds_of_its_own_and_past_calls_count) {
  weir::task_queue queue{io, {.limit = 10, .per_key_limit = 1, .per_key_rates = {{2, 1s}}}};
  queue.set_key_limits("big", {.limit = 3, .rates = {{3, 1s}}});
  for (int i = 0; i < 4; ++i) queue.add(work("big", 10), {.key = "big"}).detach();
  for (int i = 0; i < 2; ++i) queue.add(work("small", 10), {.key = "small"}).detach();
  at(500, [&] {
    queue.set_key_limits("small", {.rates = {{1, 2s}}});
    queue.add(work("small", 10), {.key = "small"}).detach();
  });
  at(5000, [&] {
    queue.set_key_limits("big", {});
    for (int i = 0; i < 2; ++i) queue.add(work("big", 10), {.key = "big"}).detach();
  });
  time.run();
  EXPECT_THAT(calls, ElementsAre("big@0", "big@0", "big@0", "small@0", "small@10", "big@1000", "small@2010",
                                 "big@5000", "big@5010"));
}

TEST_F(tenants, pause_for_holds_one_key_or_all) {
  weir::task_queue queue{io, 5};
  queue.add(work("granted", 0), {.key = "a"}).detach();
  queue.pause_for(100ms, "a");
  queue.add(work("b", 0), {.key = "b"}).detach();
  at(200, [&] {
    queue.pause_for(50ms);
    queue.add(work("b", 0), {.key = "b"}).detach();
  });
  time.run();
  EXPECT_THAT(calls, ElementsAre("b@0", "granted@100", "b@250"));
}

TEST_F(tenants, try_acquire_gives_a_permit_only_if_it_would_not_wait) {
  weir::task_queue queue{io, {.limit = 2, .per_key_rates = {{1, 1s}}, .fair_keys = true}};
  const auto first = queue.try_acquire({.key = "a"});
  EXPECT_EQ(outcome(first), "ok");
  EXPECT_EQ(outcome(queue.try_acquire({.key = "a"})), "queue_full");
  EXPECT_EQ(outcome(queue.try_acquire({.weight = 2})), "queue_full");
  EXPECT_EQ(outcome(queue.try_acquire({.key = "b"})), "ok");
  EXPECT_EQ(queue.stats().pending, 0U);
}

}  // namespace
