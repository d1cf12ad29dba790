#include "support/simulated.hpp"

namespace {

class outages : public simulated {
 protected:
  /// Takes 10 ms, and meets an outage if it is called before `back_at`.
  task request(const std::string& name, std::int64_t back_at) {
    return [this, name, back_at] {
      return stubborn(name, 10, now() < back_at ? away.front() : weir::result<void>{})();
    };
  }

  std::vector<weir::failure> away{weir::outage("no route")};
};

TEST_F(outages, one_call_at_a_time_probes_with_another_task_and_no_retry_is_spent) {
  weir::task_queue queue{io, {.limit = 2, .retry = {.retries = 1}}};
  jobs added;
  for (const char* name : {"A", "B", "C", "D", "E", "F"}) added.push_back(queue.add(request(name, 2000)));
  at(100, [&] { EXPECT_EQ(queue.stats().held_by, weir::hold::outage); });
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@0", "C@510", "D@1520", "E@3530", "A@3540", "B@3540", "C@3550",
                                 "D@3550", "F@3560"));
  EXPECT_THAT(outcomes(added), testing::Each("ok"));
  EXPECT_EQ(queue.stats().retries, 0U);
}

TEST_F(outages, calls_from_before_the_failure_prove_nothing) {
  weir::task_queue queue{io, 3};
  queue.add(work("succeeds", 100)).detach();
  queue.add(work("fails late", 5000, away)).detach();
  queue.add(work("A", 10, away)).detach();
  queue.add(work("B", 10)).detach();
  at(5001, [&] { queue.add(work("C", 10)).detach(); });
  time.run();
  EXPECT_THAT(
      calls, ElementsAre("succeeds@0", "fails late@0", "A@0", "B@510", "A@520", "fails late@5000", "C@5001"));
}

TEST_F(outages, a_task_that_meets_one_again_while_others_are_served_has_an_ordinary_failure) {
  weir::task_queue queue{io, {.limit = 1, .retry = {.retries = 1, .delay = 100ms, .jitter = 0}}};
  auto broken = queue.add(request("A", 1'000'000));
  queue.add(work("B", 10)).detach();
  queue.add(work("C", 10)).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@510", "A@520", "C@530", "A@630"));
  const weir::failure read = broken.wait(weir::blocking).error();
  EXPECT_EQ(read.code(), weir::errc::task_failed);
  EXPECT_EQ(read.message(), "no route");
}

TEST_F(outages, after_outage_wait_the_waiting_tasks_fail_and_later_ones_try_afresh) {
  weir::task_queue queue{io, {.limit = 1, .outage_wait = 2s}};
  jobs added;
  for (const char* name : {"A", "B", "C", "D", "E"}) added.push_back(queue.add(request(name, 3400)));
  at(3000, [&] { added.push_back(queue.add(request("F", 3400))); });
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@510", "C@1520", "D@2010", "F@3000", "F@3510"));
  EXPECT_THAT(added[4].wait(weir::blocking).error().message(), HasSubstr("no route"));
  EXPECT_EQ(queue.stats().failed, 5U);
  for (const std::size_t id : {0U, 1U, 2U, 3U}) EXPECT_EQ(outcome(added[id]), "unavailable");
  EXPECT_EQ(outcome(added[5]), "ok");
}

TEST_F(outages, a_key_is_away_alone_and_with_a_limit_of_one_keeps_its_order) {
  weir::task_queue queue{io, {.per_key_limit = 1}};
  queue.add(request("a1", 1000), {.key = "a"}).detach();
  queue.add(request("a2", 1000), {.key = "a"}).detach();
  at(100, [&] { queue.add(work("b1", 10), {.key = "b"}).detach(); });
  time.run();
  EXPECT_THAT(calls, ElementsAre("a1@0", "b1@100", "a1@510", "a1@1520", "a2@1530"));
}

TEST_F(outages, a_probe_with_an_ordinary_failure_is_followed_at_once) {
  weir::task_queue queue{io, 1};
  queue.add(work("A", 10, away)).detach();
  auto missing = queue.add(work("B", 10, {weir::fail("not found")}));
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@510", "A@520"));
  EXPECT_EQ(outcome(missing), "task_failed");
}

TEST_F(outages, time_in_which_the_queue_was_paused_does_not_count) {
  weir::task_queue queue{io, 1};
  auto job = queue.add(request("A", 3'601'000));
  at(100, [&] { queue.pause(); });
  at(3'600'000, [&] { queue.resume(); });
  time.run();
  EXPECT_EQ(outcome(job), "ok");
}

TEST_F(outages, a_probe_that_runs_for_an_hour_neither_holds_nor_fails_the_rest) {
  weir::task_queue queue{io, 2};
  queue.add(work("A", 10, away)).detach();
  at(20, [&] { queue.add(work("long", 3'600'000)).detach(); });
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "long@510", "A@60510"));
}

TEST_F(outages, one_that_is_passed_on_holds_no_other_queue) {
  weir::task_queue inner{io, {.outage_wait = 0s}};
  weir::task_queue outer{io, 1};
  const task lost = request("A", 1000);
  auto parent = outer.add([&] { return inner.run(lost); });
  outer.add(work("B", 0)).detach();
  time.run();
  EXPECT_EQ(outcome(parent), "unavailable");
  EXPECT_THAT(calls, ElementsAre("A@0", "B@10"));
}

}  // namespace
