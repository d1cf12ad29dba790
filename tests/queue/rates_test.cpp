#include "support/simulated.hpp"

namespace {

using rates = simulated;

TEST_F(rates, the_window_slides_across_any_boundary) {
  weir::task_queue queue{io, {.limit = 9, .rates = {{2, 1000ms}}}};
  for (const int when : {0, 999, 1000, 1000}) at(when, [&] { queue.add(work("A", 0)).detach(); });
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 999, 1000, 1999));
}

TEST_F(rates, stacked_rates_all_hold) {
  weir::task_queue queue{io, {.limit = 9, .rates = {{2, 100ms}, {3, 1000ms}}}};
  const jobs added = add_all(queue, 6, 0);
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 0, 100, 1000, 1000, 1100));
  EXPECT_EQ(now(), 1100);
}

TEST_F(rates, a_window_counts_from_the_call_not_the_grant) {
  weir::task_queue queue{io, {.limit = 1, .rates = {{1, 100ms}}}};
  // A permit's grant is early: its holder, on a busy executor of its own, hears of it only at 70.
  asio::io_context busy;
  queue.acquire(asio::bind_executor(busy, asio::detached));
  queue.set_limit(2);
  queue.add(work("A", 0)).detach();
  at(70, [&] { busy.run(); });
  time.run();
  EXPECT_THAT(starts, ElementsAre(170));
}

TEST_F(rates, a_task_cancelled_after_its_grant_spends_no_allowance) {
  weir::task_queue queue{io, {.rates = {{1, 100ms}}}};
  jobs added = add_all(queue, 2, 0);
  EXPECT_EQ(queue.running(), 1U);
  added[0].cancel();
  time.run();
  EXPECT_THAT(calls, ElementsAre("B@0"));
}

TEST_F(rates, past_calls_count_against_rates_set_later) {
  weir::task_queue queue{io, 9};
  for (const int when : {0, 10, 20}) at(when, [&] { queue.add(work("A", 0)).detach(); });
  at(30, [&] {
    queue.set_rates({{2, 100ms}});
    static_cast<void>(add_all(queue, 3, 0));
  });
  at(150, [&] { queue.set_rates({{5, 1000ms}}); });
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 10, 20, 110, 120, 1000));
}

TEST_F(rates, removing_the_rates_releases_the_backlog) {
  weir::task_queue queue{io, {.rates = {{1, 1h}}}};
  const jobs added = add_all(queue, 3, 0);
  at(10, [&] { queue.set_rates({}); });
  time.run();
  EXPECT_THAT(starts, ElementsAre(0, 10, 10));
  EXPECT_EQ(now(), 10);
}

TEST_F(rates, a_key_has_its_own_rate_and_remembers_it_while_idle) {
  weir::task_queue queue{io, {.per_key_rates = {{1, 100ms}}}};
  queue.add(work("a1", 0), {.key = "a"}).detach();
  at(50, [&] {
    queue.add(work("a2", 0), {.key = "a"}).detach();
    queue.add(work("b1", 0), {.key = "b"}).detach();
  });
  time.run();
  EXPECT_THAT(calls, ElementsAre("a1@0", "b1@50", "a2@100"));
}

TEST_F(rates, a_rate_larger_than_the_spare_log_is_exact) {
  weir::task_queue queue{io, {.limit = 1, .rates = {{3000, 10s}}}};
  for (int i = 0; i < 6001; ++i) queue.add(work("A", 1)).detach();
  time.run();
  for (std::size_t i = 3000; i < starts.size(); ++i) ASSERT_EQ(starts[i] - starts[i - 3000], 10'000) << i;
}

}  // namespace
