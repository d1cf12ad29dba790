// Retries, and throttles apart from the pacing that they teach.

#include <ranges>
#include <set>
#include <stdexcept>

#include "support/simulated.hpp"

namespace {

using retries = simulated;
using throttles = simulated;

std::vector<weir::failure> times(std::size_t count, const weir::failure& each = weir::fail("again")) {
  return {count, each};
}

TEST_F(retries, attempts_obey_the_rate_and_join_the_back) {
  weir::task_queue queue{io, {.rates = {{1, 100ms}}, .retry = {.retries = 1, .delay = 10ms, .jitter = 0}}};
  queue.add(work("A", 0, times(1))).detach();
  queue.add(work("B", 0)).detach();
  queue.add(work("C", 0)).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@100", "C@200", "A@300"));
}

TEST_F(retries, backing_off_holds_no_slot) {
  weir::task_queue queue{io, {.limit = 1, .retry = {.retries = 1, .delay = 100ms, .jitter = 0}}};
  queue.add(work("A", 10, times(1))).detach();
  queue.add(work("B", 20)).detach();
  run([&] { return queue.on_idle(); });
  EXPECT_THAT(calls, ElementsAre("A@0", "B@10", "A@110"));
}

TEST_F(retries, the_delay_grows_to_its_bound_and_the_last_failure_is_read) {
  weir::task_queue queue{
      io, {.retry = {.retries = 4, .delay = 10ms, .factor = 3, .max_delay = 100ms, .jitter = 0}}};
  auto failures = times(4);
  failures.push_back(weir::fail("last"));
  auto job = queue.add(work("A", 0, failures));
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 10, 40, 130, 230));
  EXPECT_EQ(job.wait(weir::blocking).error().message(), "last");
}

TEST_F(retries, jitter_spreads_delays_within_its_share) {
  weir::task_queue queue{io, {.limit = 100, .retry = {.retries = 1}}};
  for (int i = 0; i < 100; ++i) queue.add(work("A", 0, times(1))).detach();
  time.run();
  const std::set<std::int64_t> again(starts.begin() + 100, starts.end());
  EXPECT_GE(*again.begin(), 750);
  EXPECT_LE(*again.rbegin(), 1000);
  EXPECT_GT(again.size(), 50U);
}

TEST_F(retries, a_permanent_failure_after_a_timeout_is_not_retried) {
  weir::task_queue queue{io, {.timeout = 10ms, .retry = {.retries = 1, .delay = 0s}}};
  auto permanent = queue.add(stubborn("A", 20, weir::fail_permanently("half sent")));
  auto plain = queue.add(stubborn("B", 20, weir::fail("stopped")));
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@0", "B@20"));
  EXPECT_EQ(outcome(permanent), "timed_out");
  EXPECT_EQ(outcome(plain), "timed_out");
}

TEST_F(throttles, a_permanent_failure_with_a_pause_pauses_its_own_queue_only_and_is_not_called_again) {
  const weir::queue_options options{.limit = 1, .retry = {.retries = 1}, .throttle = {.adaptive = false}};
  weir::task_queue queue{io, options};
  auto refused = queue.add(work("A", 10, {weir::fail_permanently("unsafe to repeat", 100ms)}));
  queue.add(work("B", 0)).detach();
  time.run();
  const weir::failure read = refused.wait(weir::blocking).error();
  EXPECT_EQ(read.code(), weir::errc::task_failed);
  EXPECT_EQ(read.message(), "unsafe to repeat");
  EXPECT_EQ(queue.stats().throttles, 1U);

  weir::task_queue outer{io, options};
  auto passed_on = outer.add(work("C", 0, {read}));
  outer.add(work("D", 0)).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@110", "C@110", "D@110"));
  EXPECT_EQ(outcome(passed_on), "task_failed");
}

TEST_F(retries, permanent_failures_and_those_that_the_predicate_declines_are_not_retried) {
  const auto when = [](const weir::failure& failed) {
    if (failed.message() == "throws") throw std::logic_error("from the predicate");
    return failed.message() != "declined";
  };
  weir::task_queue queue{io, {.retry = {.retries = 1, .when = when}}};
  jobs added;
  for (const auto& first :
       {weir::fail_permanently("x"), weir::fail("declined"), weir::fail("throws"), weir::fail("x")}) {
    added.push_back(queue.add(work("A", 0, {first})));
  }
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("task_failed", "task_failed", "task_failed", "ok"));
}

TEST_F(retries, exceptions_and_timeouts_are_retried_with_a_fresh_stop_token) {
  weir::task_queue queue{io, {.timeout = 10ms, .retry = {.retries = 2, .delay = 0ms}}};
  auto job = queue.add([attempt = 0](std::stop_token stop) mutable -> asio::awaitable<int> {
    if (++attempt == 1) throw std::runtime_error("first");
    if (attempt == 2) co_await weir::sleep(1h);
    co_return stop.stop_requested() ? -1 : attempt;
  });
  time.run();
  EXPECT_EQ(job.get(), 3);
  EXPECT_EQ(now(), 10);
}

TEST_F(retries, a_cancel_after_a_timeout_ends_the_retries) {
  weir::task_queue queue{io, {.timeout = 10ms, .retry = {.retries = 5}}};
  auto job = queue.add(stubborn("A", 50, weir::fail("x")));
  at(20, [&] { job.cancel(); });
  time.run();
  EXPECT_EQ(outcome(job), "cancelled");
  EXPECT_EQ(calls.size(), 1U);
}

TEST_F(retries, a_cancel_from_the_predicate_ends_the_retries) {
  weir::job<void> job;
  const auto cancel_it = [&](const weir::failure& /*failed*/) {
    job.cancel();
    return true;
  };
  weir::task_queue queue{io, {.retry = {.retries = 5, .when = cancel_it}}};
  job = queue.add(work("A", 0, times(1)));
  time.run();
  EXPECT_EQ(outcome(job), "cancelled");
}

TEST_F(throttles, a_throttle_stops_all_starts_and_the_task_goes_first) {
  weir::task_queue queue{io, {.limit = 2, .throttle = {.adaptive = false}}};
  queue.add(work("A", 10, {weir::throttled(500ms)})).detach();
  queue.add(work("B", 20)).detach();
  queue.add(work("C", 20)).detach();
  queue.add(work("D", 20)).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@0", "A@510", "C@510", "D@520"));
}

TEST_F(throttles, tasks_granted_but_not_called_wait_out_the_pause_too) {
  weir::task_queue queue{io, {.limit = 3, .throttle = {.adaptive = false}}};
  queue.add(work("A", 0, {weir::throttled()})).detach();
  queue.add(work("B", 0)).detach();
  queue.add(work("C", 0)).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "A@1000", "B@1000", "C@1000"));
}

TEST_F(throttles, a_keyed_task_pauses_only_its_key) {
  weir::task_queue queue{io, {.limit = 1, .throttle = {.adaptive = false}}};
  queue.add(work("a1", 10, {weir::throttled(500ms)}), {.key = "a"}).detach();
  queue.add(work("a2", 10), {.key = "a"}).detach();
  queue.add(work("b1", 10), {.key = "b"}).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("a1@0", "b1@10", "a1@510", "a2@520"));
}

TEST_F(throttles, pauses_overlap_and_the_longest_holds) {
  weir::task_queue queue{io, {.limit = 2, .throttle = {.adaptive = false}}};
  queue.add(work("A", 10, {weir::throttled(500ms)})).detach();
  queue.add(work("B", 20, {weir::throttled(100ms)})).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "B@0", "A@510", "B@510"));
}

TEST_F(throttles, throttles_spend_no_retries_and_end_at_their_own_bound) {
  weir::task_queue queue{
      io, {.retry = {.retries = 1, .delay = 1ms}, .throttle = {.max_attempts = 3, .adaptive = false}}};
  auto survives = queue.add(work("A", 0, {weir::throttled(1ms), weir::throttled(1ms), weir::fail("x")}));
  auto gives_up = queue.add(work("B", 0, times(3, weir::throttled(1ms))));
  time.run();
  EXPECT_EQ(outcome(survives), "ok");
  EXPECT_EQ(outcome(gives_up), "throttled");
  EXPECT_EQ(calls.size(), 7U);
}

TEST_F(throttles, a_pause_that_is_too_long_fails_the_task_and_passed_on_throttles_nothing) {
  weir::task_queue inner{io};
  weir::task_queue outer{io, 1};
  const task refused = work("A", 0, {weir::throttled(2h)});
  auto parent = outer.add([&] { return inner.run(refused); });
  outer.add(work("B", 0)).detach();
  time.run();
  EXPECT_EQ(outcome(parent), "throttled");
  EXPECT_THAT(calls, ElementsAre("A@0", "B@0"));
  EXPECT_EQ(outer.stats().throttles, 0U);
}

TEST_F(throttles, after_a_pause_that_is_too_long_the_others_fail_uncalled_until_it_is_over) {
  weir::task_queue queue{io, 1};
  jobs added;
  added.push_back(queue.add(work("a1", 10, {weir::throttled(2h)}), {.key = "a"}));
  added.push_back(queue.add(work("a2", 10), {.key = "a"}));
  added.push_back(queue.add(work("b1", 10), {.key = "b"}));
  at(7'000'000, [&] { added.push_back(queue.add(work("a3", 10), {.key = "a"})); });
  at(7'300'000, [&] { added.push_back(queue.add(work("a4", 10), {.key = "a"})); });
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("throttled", "throttled", "ok", "throttled", "ok"));
  EXPECT_THAT(calls, ElementsAre("a1@0", "b1@10", "a4@7300000"));
}

TEST_F(throttles, a_stated_wait_is_a_floor_and_repeated_refusals_wait_longer) {
  weir::task_queue queue{io, {.throttle = {.adaptive = false}}};
  queue.add(work("A", 0, times(5, weir::throttled(15ms)))).detach();
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 15, 30, 50, 90, 170));
}

TEST_F(throttles, an_ordinary_failure_between_refusals_shows_that_calls_are_served) {
  weir::task_queue queue{io, {.limit = 1, .throttle = {.adaptive = false}}};
  jobs added;
  for (int i = 0; i < 20; ++i) {
    added.push_back(queue.add(work("", 0, {weir::throttled(5ms), weir::fail("missing")})));
  }
  time.run();
  EXPECT_THAT(outcomes(added), testing::Each("task_failed"));
  EXPECT_EQ(now(), 100);
}

TEST_F(throttles, a_pause_that_is_too_long_fails_the_rest_of_a_long_range) {
  weir::task_queue queue{io, 1};
  const task refused = work("A", 0, {weir::throttled(2h)});
  run([&]() -> asio::awaitable<void> {
    auto all = co_await queue.map(std::views::iota(0, 20'000), [&](int /*id*/) { return refused(); });
    EXPECT_THAT(outcomes(all), testing::Each("throttled"));
  });
  EXPECT_THAT(calls, ElementsAre("A@0"));
}

TEST_F(throttles, after_a_second_refusal_the_next_call_goes_to_another_task) {
  weir::task_queue queue{io, {.limit = 1, .throttle = {.adaptive = false}}};
  queue.add(work("A", 0, times(2, weir::throttled(100ms))), {.priority = 1}).detach();
  queue.add(work("B", 10)).detach();
  queue.add(work("C", 10)).detach();
  time.run();
  EXPECT_THAT(calls, ElementsAre("A@0", "A@100", "B@200", "A@210", "C@210"));
}

TEST_F(throttles, tasks_that_are_always_refused_fail_soon_and_hardly_slow_the_others) {
  for (const int limit : {1, 8}) {
    for (const int every : {1000, 333}) {
      weir::task_queue queue{io, limit};
      jobs added;
      for (int i = 0; i < 1000; ++i) {
        added.push_back(queue.add(work("", 10, times(i % every == 5 ? 20 : 0, weir::throttled(1s)))));
      }
      const std::int64_t began = now();
      time.run();
      const std::int64_t refused = 1000 / every;
      EXPECT_EQ(std::ranges::count(outcomes(added), "throttled"), refused);
      EXPECT_LE(queue.stats().throttles, 8 * refused) << limit;
      EXPECT_LE(now() - began, (10'000 / limit) + (6000 * refused)) << limit;
    }
  }
}

TEST_F(retries, a_failure_means_the_same_thrown_as_returned) {
  weir::task_queue queue{io, {.limit = 1, .retry = {.retries = 3}, .throttle = {.adaptive = false}}};
  std::vector<std::int64_t> times_of_calls;
  auto refused = queue.add([&] {
    times_of_calls.push_back(now());
    // NOLINTNEXTLINE(bugprone-std-exception-baseclass, cert-err60-cpp,
    // bugprone-exception-copy-constructor-throws)
    if (times_of_calls.size() == 1) throw weir::throttled(300ms);
  });
  auto permanent = queue.add([&] {
    times_of_calls.push_back(now());
    weir::result<void>{weir::fail_permanently("no")}.value();
  });
  time.run();
  EXPECT_THAT(times_of_calls, ElementsAre(0, 300, 300));
  EXPECT_EQ(outcome(refused), "ok");
  EXPECT_EQ(permanent.wait(weir::blocking).error().message(), "no");
  EXPECT_EQ(queue.stats().retries, 0U);
}

TEST_F(retries, a_key_with_a_limit_of_one_keeps_its_order_and_other_keys_do_not_wait) {
  weir::task_queue queue{io, {.per_key_limit = 1, .retry = {.retries = 1, .delay = 100ms, .jitter = 0}}};
  queue.add(work("a1", 10, times(1)), {.key = "a"}).detach();
  queue.add(work("a2", 10), {.key = "a"}).detach();
  auto cancelled = queue.add(work("b1", 10, times(1)), {.key = "b"});
  queue.add(work("b2", 10), {.key = "b"}).detach();
  queue.add(work("c1", 10), {.key = "c"}).detach();
  at(50, [&] { cancelled.cancel(); });
  time.run();
  EXPECT_THAT(calls, ElementsAre("a1@0", "b1@0", "c1@10", "b2@50", "a1@110", "a2@120"));
}

}  // namespace
