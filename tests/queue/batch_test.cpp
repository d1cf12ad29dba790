// map, map_with_limit, run_with_limit and all_settled.

#include <deque>
#include <list>
#include <ranges>
#include <sstream>
#include <stdexcept>

#include "support/simulated.hpp"

namespace {

class batch : public simulated {
 protected:
  template <class T>
  T result_of(asio::awaitable<T> wait) {
    auto future = asio::co_spawn(io, std::move(wait), asio::use_future);
    time.run();
    return future.get();
  }

  template <class T>
  std::vector<T> values_of(asio::awaitable<std::vector<weir::result<T>>> wait) {
    std::vector<T> values;
    for (auto& each : result_of(std::move(wait))) values.push_back(*std::move(each));
    return values;
  }

  std::vector<std::string> outcomes_of(asio::awaitable<std::vector<weir::result<void>>> wait) {
    auto results = result_of(std::move(wait));
    return outcomes(results);
  }

  static step call(const task& each) { return each(); }
};

// Later inputs finish first, and the input is read again after the wait.
asio::awaitable<int> slowly(const int& input) {
  co_await weir::sleep(std::chrono::milliseconds{100 - input});
  co_return input;
}

TEST_F(batch, six_tasks_at_limit_three_take_two_rounds) {
  const std::vector<task> six(6, work("A", 500));
  EXPECT_EQ(outcomes_of(weir::run_with_limit(six, 3)), std::vector<std::string>(6, "ok"));
  EXPECT_EQ(now(), 1000);
  EXPECT_EQ(peak, 3);
}

TEST_F(batch, failures_keep_their_places_so_that_only_they_are_run_again) {
  std::vector<task> uploads;
  for (const int id : {1, 2, 3, 4}) {
    uploads.push_back(work(std::to_string(id), 300, std::vector(id % 2 == 0 ? 1U : 0U, weir::fail("even"))));
  }
  const auto results = result_of(weir::run_with_limit(uploads, 2));
  EXPECT_EQ(now(), 600);

  std::vector<task> again;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i]) again.push_back(uploads[i]);
  }
  EXPECT_THAT(outcomes_of(weir::run_with_limit(again, 2)), ElementsAre("ok", "ok"));
  EXPECT_THAT(calls, ElementsAre("1@0", "2@0", "3@300", "4@300", "2@600", "4@600"));
}

TEST_F(batch, no_tasks_give_no_results_at_once) {
  EXPECT_THAT(result_of(weir::run_with_limit(std::vector<task>{})), IsEmpty());
  EXPECT_THAT(result_of(weir::map_with_limit(std::list<int>{}, slowly)), IsEmpty());
  EXPECT_THAT(result_of(weir::all_settled(jobs{})), IsEmpty());
  EXPECT_EQ(now(), 0);
}

TEST_F(batch, the_limit_is_five_by_default_and_at_least_one) {
  const std::vector<task> ten(10, work("A", 10));
  static_cast<void>(result_of(weir::run_with_limit(ten, -1)));
  EXPECT_EQ(peak, 1);
  static_cast<void>(result_of(weir::run_with_limit(ten)));
  EXPECT_EQ(peak, 5);
}

TEST_F(batch, every_kind_of_range_keeps_its_order_and_its_elements_valid) {
  const auto is_1_2_3 = ElementsAre(1, 2, 3);
  std::istringstream text{"1 2 3"};
  const std::list<int> borrowed{1, 2, 3};
  EXPECT_THAT(values_of(weir::map_with_limit(borrowed, slowly)), is_1_2_3);
  EXPECT_THAT(values_of(weir::map_with_limit(std::vector{1, 2, 3}, slowly)), is_1_2_3);
  EXPECT_THAT(values_of(weir::map_with_limit(std::views::iota(1, 4), slowly)), is_1_2_3);
  EXPECT_THAT(values_of(weir::map_with_limit(std::views::istream<int>(text), slowly)), is_1_2_3);
  EXPECT_THAT(values_of(weir::map_with_limit(
                  std::views::iota(1, 9) | std::views::filter([](int n) { return n < 4; }), slowly)),
              is_1_2_3);
}

TEST_F(batch, a_long_range_of_unknown_size_is_gathered_in_order) {
  auto all = std::views::iota(0, 1000) | std::views::filter([](int /*n*/) { return true; });
  const std::vector<int> values = values_of(weir::map_with_limit(all, slowly, 300));
  EXPECT_TRUE(std::ranges::equal(values, std::views::iota(0, 1000)));
}

TEST_F(batch, borrowed_elements_are_not_copied_and_may_be_move_only) {
  std::vector<std::unique_ptr<int>> owners;
  owners.push_back(std::make_unique<int>(7));
  const auto taken =
      values_of(weir::map_with_limit(owners, [](std::unique_ptr<int>& each) { return std::move(each); }));
  EXPECT_EQ(*taken.at(0), 7);
  EXPECT_EQ(owners[0], nullptr);
}

TEST_F(batch, an_empty_task_or_an_unreadable_element_fails_alone) {
  const std::vector<task> with_a_gap{work("A", 0), {}, work("C", 0)};
  EXPECT_THAT(outcomes_of(weir::run_with_limit(with_a_gap)), ElementsAre("ok", "invalid_task", "ok"));

  const std::vector<std::string> texts{"1", "x", "3"};
  const auto parsed = texts | std::views::transform([](const std::string& text) { return std::stoi(text); });
  EXPECT_THAT(outcomes_of(weir::map_with_limit(parsed, [](int /*n*/) {})),
              ElementsAre("ok", "task_failed", "ok"));
}

TEST_F(batch, a_range_that_cannot_step_fails_one_item_and_ends) {
  auto breaks = std::views::iota(0, 5) |
                std::views::filter([](int n) { return n < 2 ? true : throw std::runtime_error("broken"); });
  EXPECT_THAT(outcomes_of(weir::map_with_limit(breaks, [](int /*n*/) {})),
              ElementsAre("ok", "ok", "task_failed"));
}

TEST_F(batch, fail_fast_stops_the_rest_and_returns_when_they_have_ended) {
  weir::task_queue queue{io, 2};
  const std::vector<task> four{work("A", 10, {weir::fail("first")}), stubborn("B", 50), work("C", 10),
                               work("D", 10)};
  EXPECT_THAT(outcomes_of(queue.map(four, call, {.fail_fast = true})),
              ElementsAre("task_failed", "ok", "cancelled", "cancelled"));
  EXPECT_EQ(now(), 50);
  EXPECT_THAT(calls, ElementsAre("A@0", "B@0"));
}

TEST_F(batch, fail_fast_waits_for_the_last_retry_and_spares_other_tasks) {
  weir::task_queue queue{io, {.limit = 3, .retry = {.retries = 1, .delay = 10ms, .jitter = 0}}};
  auto other = queue.add(work("other", 100));
  const std::list<task> two{work("A", 10, {weir::fail("1"), weir::fail("2")}), work("B", 90)};
  EXPECT_THAT(outcomes_of(queue.map(two, call, {.fail_fast = true})),
              ElementsAre("task_failed", "cancelled"));
  EXPECT_THAT(calls, ElementsAre("other@0", "A@0", "B@0", "A@20"));
  EXPECT_EQ(outcome(other), "ok");
}

TEST_F(batch, clear_cancels_the_inputs_not_yet_taken_whether_or_not_their_number_is_known) {
  weir::task_queue queue{io, 1};
  const std::vector<task> four(4, work("A", 100));
  auto unsized = four | std::views::filter([](const task& /*each*/) { return true; });
  const auto expected = ElementsAre("ok", "cancelled", "cancelled", "cancelled");
  at(10, [&] { queue.clear(); });
  EXPECT_THAT(outcomes_of(queue.map(four, call)), expected);
  at(110, [&] { queue.clear(); });
  EXPECT_THAT(outcomes_of(queue.map(unsized, call)), expected);
  EXPECT_EQ(queue.stats().cancelled, 6U);
}

TEST_F(batch, a_map_on_a_closed_queue_reads_closed) {
  weir::task_queue queue{io};
  queue.close();
  EXPECT_THAT(outcomes_of(queue.map(std::vector<task>(2, work("A", 0)), call)),
              ElementsAre("closed", "closed"));
}

TEST_F(batch, a_queue_is_not_idle_between_the_items_of_a_map) {
  weir::task_queue queue{io, 1};
  const std::list<task> three(3, work("A", 10));
  queue.map(three, call, asio::detached);
  run([&]() -> asio::awaitable<void> {
    co_await queue.on_idle();
    EXPECT_EQ(now(), 30);
  });
}

TEST_F(batch, all_settled_gathers_jobs_of_several_queues_in_order) {
  weir::task_queue first{io};
  weir::task_queue second{io};
  std::vector<weir::job<int>> added;
  for (const int n : {30, 20, 10, 40}) {
    added.push_back((n % 20 == 0 ? first : second).add([n] { return slowly(n); }));
  }
  EXPECT_THAT(values_of(weir::all_settled(std::move(added))), ElementsAre(30, 20, 10, 40));
}

TEST_F(batch, all_settled_takes_no_job_if_one_is_empty) {
  weir::task_queue queue{io};
  jobs added = add_all(queue, 2, 10);
  added[1].detach();
  EXPECT_THROW(static_cast<void>(weir::all_settled(std::move(added))), std::logic_error);
  time.run();
  EXPECT_EQ(outcome(added.at(0)), "ok");  // NOLINT(bugprone-use-after-move)
}

TEST_F(batch, a_value_may_be_move_only_without_saying_so) {
  const auto make = [](int /*input*/) { return std::deque<std::unique_ptr<int>>(2); };
  EXPECT_EQ(result_of(weir::map_with_limit(std::vector{1}, make)).at(0)->size(), 2U);
}

}  // namespace
