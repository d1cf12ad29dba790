// Stated quotas and cost rates. adaptive_test.cpp runs them against simulated services.

#include <limits>
#include <utility>

#include "support/simulated.hpp"

namespace {

class quotas : public simulated {
 protected:
  /// Takes `length`, and then says something.
  auto speaking(const std::string& name, int length, std::function<void(weir::attempt&)> says) {
    return [work = work(name, length), says = std::move(says)](weir::attempt& now) -> step {
      const weir::result<void> done = co_await work();
      says(now);
      co_return done;
    };
  }

  auto stating(const std::string& name, int length, const weir::quota& stated) {
    return speaking(name, length, [stated](weir::attempt& now) { now.report(stated); });
  }

  auto costing(const std::string& name, int length, int cost) {
    return speaking(name, length, [cost](weir::attempt& now) { now.set_cost(cost); });
  }
};

using cost_rates = quotas;

TEST_F(quotas, calls_under_way_and_replies_out_of_order_are_counted) {
  weir::task_queue queue{io, 3};
  queue.add(stating("A", 30, {.remaining = 3, .reset = 970ms})).detach();
  queue.add(stating("B", 20, {.remaining = 2, .reset = 980ms})).detach();
  queue.add(stating("C", 10, {.remaining = 1, .reset = 990ms})).detach();
  queue.add(stating("D", 10, {.remaining = 0, .reset = 960ms})).detach();
  queue.add(stating("E", 10, {.remaining = 3, .reset = 990ms})).detach();
  add_all(queue, 1, 0).front().detach();
  at(500, [&] { EXPECT_EQ(queue.stats().held_by, weir::hold::quota); });
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@0", "C@0", "D@30", "E@1000", "A@1010"));
}

TEST_F(quotas, a_bucket_is_used_as_it_refills) {
  weir::task_queue queue{io, 1};
  const weir::quota empty{.remaining = 0, .reset = 10s, .limit = 101, .refills = true};
  for (int i = 0; i < 3; ++i) queue.add(stating("", 0, empty)).detach();
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 100, 200));
}

TEST_F(quotas, several_hold_at_once_and_each_belongs_to_its_key) {
  weir::task_queue queue{io, 1};
  const auto states_two = [](weir::attempt& now) {
    now.report({.remaining = 0, .reset = 1s, .name = "second"});
    now.report({.remaining = 40, .reset = 1min, .of_cost = true, .name = "minute"});
  };
  queue.add(speaking("a1", 0, states_two), {.key = "a", .cost = 10}).detach();
  queue.add(work("a2", 0), {.key = "a", .cost = 30}).detach();
  queue.add(work("a3", 0), {.key = "a", .cost = 30}).detach();
  queue.add(work("b1", 0), {.key = "b", .cost = 100}).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("a1@0", "b1@0", "a2@1000", "a3@60000"));
}

TEST_F(quotas, without_stated_costs_a_call_is_taken_to_cost_what_recent_ones_did) {
  weir::task_queue queue{io, 1};
  for (const int left : {250, 150, 50, 250}) {
    queue.add(stating("", 0, {.remaining = left, .reset = 1s, .of_cost = true})).detach();
  }
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 0, 0, 1000));
}

TEST_F(quotas, a_task_that_makes_several_calls_can_spend_it_all) {
  weir::task_queue queue{io, 1};
  const auto turns_pages = [](weir::attempt& now) {
    for (const int left : {2, 1, 0}) now.report({.remaining = left, .reset = 1s, .limit = 3});
  };
  for (int i = 0; i < 3; ++i) queue.add(speaking("", 0, turns_pages)).detach();
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 1000, 2000));
}

TEST_F(quotas, a_call_that_states_nothing_is_counted_too) {
  weir::task_queue queue{io, 1};
  queue.add(stating("", 0, {.remaining = 2, .reset = 1s, .limit = 3})).detach();
  queue.add(work("", 0)).detach();
  queue.add(stating("", 0, {.remaining = 0, .reset = 1s, .limit = 3})).detach();
  queue.add(work("", 0)).detach();
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 0, 0, 1000));
}

TEST_F(quotas, without_a_reset_one_call_tries_at_growing_intervals) {
  weir::task_queue queue{io, 1};
  for (const int left : {0, 0, 0, 5, 4}) queue.add(stating("", 0, {.remaining = left})).detach();
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 1000, 3000, 7000, 7000));
}

TEST_F(quotas, one_that_is_spent_beyond_max_pause_fails_tasks_until_that_has_passed) {
  weir::task_queue queue{io, 1};
  jobs added;
  added.push_back(queue.add(stating("A", 0, {.remaining = 0, .reset = std::chrono::years{100}})));
  added.push_back(queue.add(work("B", 0)));
  at(3'600'000, [&] { added.push_back(queue.add(work("C", 0))); });
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("ok", "throttled", "ok"));
  EXPECT_THAT(calls, ElementsAre("A@0", "C@3600000"));
}

TEST_F(quotas, bad_values_never_stall_the_queue) {
  const std::chrono::duration<double> not_a_number{std::numeric_limits<double>::quiet_NaN()};
  const std::int64_t most = std::numeric_limits<std::int64_t>::max();
  for (weir::quota bad : std::vector<weir::quota>{{.remaining = -5, .reset = -1s, .limit = -1},
                                                  {.remaining = 0, .reset = not_a_number, .limit = 0},
                                                  {.remaining = most, .reset = 1ns, .limit = 1},
                                                  {.remaining = most, .reset = std::chrono::hours::max()},
                                                  {.remaining = 0, .reset = 1s, .limit = most}}) {
    for (int kind = 0; kind < 4; ++kind) {
      bad.refills = kind % 2 == 0;
      bad.of_cost = kind >= 2;
      weir::task_queue queue{io, 3};
      const std::int64_t began = now();
      for (int i = 0; i < 10; ++i) queue.add(stating("", 10, bad), {.cost = i}).detach();
      time.run();
      EXPECT_EQ(queue.stats().succeeded, 10U);
      EXPECT_LE(now() - began, 11'000);
    }
  }
}

TEST_F(quotas, a_child_is_not_held_for_ever_by_its_parents_call) {
  weir::task_queue queue{io, 2};
  queue.add(stating("A", 0, {.remaining = 1, .reset = 100ms})).detach();
  weir::job<void> parent;
  const task child = work("child", 0);
  at(10, [&] { parent = queue.add([&] { return queue.run(child); }); });
  time.run();
  EXPECT_EQ(outcome(parent), "ok");
}

TEST_F(cost_rates, hold_in_every_window_and_a_dear_task_is_not_overtaken) {
  weir::task_queue queue{io, {.limit = 10, .cost_rates = {{100, 1s}}}};
  queue.add(work("A", 0), {.cost = 40}).detach();
  at(300, [&] {
    queue.add(work("B", 0), {.cost = 40}).detach();
    queue.add(work("dear", 0), {.cost = 90}).detach();
    queue.add(work("C", 0), {.cost = 10}).detach();
    queue.add(work("D", 0)).detach();
  });
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@300", "dear@1300", "C@1300", "D@2300"));
}

TEST_F(cost_rates, a_lower_cost_frees_room_at_once_and_an_excess_counts_from_when_it_is_known) {
  weir::task_queue queue{io, {.limit = 1, .cost_rates = {{100, 1s}}}};
  queue.add(costing("A", 10, 20), {.cost = 100}).detach();
  queue.add(costing("B", 10, 500), {.cost = 80}).detach();
  queue.add(work("C", 0)).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@10", "C@1020"));
}

TEST_F(cost_rates, each_key_has_its_own) {
  weir::task_queue queue{io, {.per_key_cost_rates = {{10, 1s}}}};
  queue.add(work("a1", 0), {.key = "a", .cost = 6}).detach();
  at(100, [&] {
    queue.add(work("a2", 0), {.key = "a", .cost = 6}).detach();
    queue.add(work("b1", 0), {.key = "b", .cost = 6}).detach();
  });
  time.run();
  EXPECT_THAT(calls, ElementsAre("a1@0", "b1@100", "a2@1000"));
}

TEST_F(cost_rates, a_negative_cost_or_one_above_a_whole_budget_is_refused) {
  weir::task_queue queue{io, {.cost_rates = {{100, 1s}}, .per_key_cost_rates = {{10, 1s}}}};
  jobs added;
  added.push_back(queue.add(work("A", 0), {.cost = -1}));
  added.push_back(queue.add(work("B", 0), {.cost = 101}));
  added.push_back(queue.add(work("C", 0), {.key = "k", .cost = 11}));
  added.push_back(queue.add(costing("D", 0, -1)));
  added.push_back(queue.add(work("E", 0), {.cost = 0}));
  time.run();
  EXPECT_THAT(outcomes(added),
              ElementsAre("invalid_task", "invalid_task", "invalid_task", "task_failed", "ok"));
}

}  // namespace
