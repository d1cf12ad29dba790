// Inputs with options of their own, streams as ranges, and pipelines.

#include <numeric>
#include <ranges>
#include <stdexcept>

#include "support/simulated.hpp"

namespace {

class inputs_with_options : public simulated {
 protected:
  /// Maps names such as "a1", whose first letter is the key.
  std::vector<std::string> map_by_key(weir::task_queue& queue, const std::vector<std::string>& names) {
    const auto fn = weir::with_options([this](const std::string& name) { return work(name, 10)(); },
                                       [](const std::string& name) {
                                         if (name == "bad") throw std::runtime_error{"no key"};
                                         return weir::item_options{.key = name.substr(0, 1)};
                                       });
    std::vector<std::string> seen;
    run([&]() -> asio::awaitable<void> {
      auto results = co_await queue.map(names, fn);
      seen = outcomes(results);
    });
    return seen;
  }
};

TEST_F(inputs_with_options, a_key_that_is_held_does_not_hold_up_the_range) {
  weir::task_queue queue{io, {.limit = 4, .per_key_limit = 1}};
  map_by_key(queue, {"a1", "a2", "a3", "b1", "b2"});
  EXPECT_THAT(calls, ElementsAre("a1@0", "b1@0", "a2@10", "b2@10", "a3@20"));
}

TEST_F(inputs_with_options, a_free_key_is_found_behind_thousands_of_another) {
  weir::task_queue queue{io, {.limit = 4, .per_key_limit = 1}};
  std::vector<std::string> names(3000, "a");
  names.emplace_back("b");
  map_by_key(queue, names);
  EXPECT_EQ(calls.at(1), "b@0");
}

TEST_F(inputs_with_options, an_input_that_cannot_be_described_fails_alone) {
  weir::task_queue queue{io};
  EXPECT_THAT(map_by_key(queue, {"a1", "bad", "b1"}), ElementsAre("ok", "task_failed", "ok"));
}

TEST_F(inputs_with_options, priorities_and_timeouts_hold_in_a_stream) {
  weir::task_queue queue{io, {.limit = 1, .paused = true}};
  const std::vector<int> inputs{1, 3, 2};
  const auto fn = weir::with_options(
      [this](int input) { return work(std::to_string(input), 10)(); },
      [](int input) { return weir::item_options{.priority = input, .timeout = input * 6ms}; });
  auto items = queue.stream(inputs, fn, {.window = 3});
  at(1, [&] { queue.resume(); });
  std::vector<std::string> seen;
  run([&]() -> asio::awaitable<void> {
    while (const auto next = co_await items.next()) seen.push_back(outcome(next->result));
  });
  EXPECT_THAT(calls, ElementsAre("3@1", "2@11", "1@21"));
  EXPECT_THAT(seen, ElementsAre("ok", "ok", "timed_out"));
}

TEST(stream_as_range, is_read_by_a_range_for) {
  static_assert(std::ranges::input_range<weir::stream<int>>);
  weir::task_queue queue{3};
  auto items = queue.stream(std::views::iota(1), [](int input) { return input * input; }, {.ordered = true});
  std::vector<int> seen;
  for (const auto& each : items) {
    seen.push_back(*each.result);
    if (seen.size() == 4) break;
  }
  EXPECT_THAT(seen, ElementsAre(1, 4, 9, 16));
  EXPECT_EQ(*items.begin()->result, 25);
}

class pipelines : public simulated {};

TEST_F(pipelines, pass_values_on_and_failures_through) {
  weir::task_queue first{io, 3};
  weir::task_queue second{io, 1};
  const auto parse = [](int input) -> asio::awaitable<weir::result<int>> {
    co_await weir::sleep(std::chrono::milliseconds{40 - 10 * input});
    if (input == 1) co_return weir::fail("unreadable");
    co_return input;
  };
  auto stored = second.stream(first.stream(std::views::iota(0, 3), parse),
                              [](int parsed) { return "row " + std::to_string(parsed); });
  std::vector<std::string> seen;
  run([&]() -> asio::awaitable<void> {
    while (const auto next = co_await stored.next()) {
      seen.push_back(std::to_string(next->index) + ": " +
                     (next->result ? *next->result : next->result.error().message()));
    }
  });
  EXPECT_THAT(seen, ElementsAre("2: row 2", "1: unreadable", "0: row 0"));
}

TEST_F(pipelines, a_slow_stage_holds_back_an_endless_one) {
  weir::task_queue first{io, 2};
  weir::task_queue second{io, 1};
  int made = 0;
  auto ends = second.stream(first.stream(std::views::iota(0), [&](int /*input*/) { return ++made; }),
                            [this](int /*made*/) { return work("slow", 10)(); });
  run([&]() -> asio::awaitable<void> {
    for (int i = 0; i < 10; ++i) EXPECT_TRUE((co_await ends.next()).has_value());
    co_await ends.stop();
  });
  EXPECT_THAT(made, testing::AllOf(testing::Ge(10), testing::Le(10 + 2 + 4)));  // The two windows.
  EXPECT_EQ(peak, 1);
}

TEST_F(pipelines, a_map_that_is_cut_short_keeps_each_result_at_its_index) {
  weir::task_queue first{io, 3};
  weir::task_queue second{io, 1};
  const std::vector<int> lengths{50, 10, 20};
  const auto wait = [](int length) -> asio::awaitable<int> {
    co_await weir::sleep(std::chrono::milliseconds{length});
    co_return length;
  };
  const auto check = [](int length) { return length == 20 ? weir::fail("bad") : weir::result<void>{}; };
  auto lengths_waited = first.stream(lengths, wait);
  run([&]() -> asio::awaitable<void> {
    auto results = co_await second.map(lengths_waited, check, {.fail_fast = true});
    results.resize(3);
    EXPECT_THAT(outcomes(results), ElementsAre("cancelled", "ok", "task_failed"));
  });
}

TEST_F(pipelines, stopping_the_last_stage_waits_for_the_tasks_of_every_stage) {
  weir::task_queue queue{io, 8};
  const auto slow = [this](int input) { return stubborn("slow", input == 0 ? 1 : 50)(); };
  const auto pass = [](const weir::stream_item<void>& /*item*/) {};
  for (const int window : {1, 4}) {  // With a read under way, and without one.
    auto ends =
        queue.stream(queue.stream(queue.stream(std::views::iota(0), slow), pass), pass, {.window = window});
    run([&]() -> asio::awaitable<void> {
      EXPECT_TRUE((co_await ends.next()).has_value());
      EXPECT_GT(active, 0);
      co_await ends.stop();
      EXPECT_EQ(active, 0);
    });
  }
}

TEST_F(pipelines, a_stage_that_is_cleared_moves_no_result_to_another_index) {
  weir::task_queue first{io, 6};
  weir::task_queue second{io, 2};
  weir::task_queue third{io};
  const std::vector<int> lengths{90, 90, 90, 10, 30, 20};
  const auto wait = [](int length) -> asio::awaitable<int> {
    co_await weir::sleep(std::chrono::milliseconds{length});
    co_return length;
  };
  const auto hold = [](int length) -> asio::awaitable<int> {
    co_await weir::sleep(40ms);
    co_return length;
  };
  auto held = second.stream(first.stream(lengths, wait), hold, {.window = 3});
  at(35, [&] { second.clear(); });
  std::vector<int> seen;
  run([&]() -> asio::awaitable<void> {
    const auto negated = [](int length) { return -length; };
    for (const auto& each : co_await third.map(held, negated)) seen.push_back(each.value_or(0));
  });
  EXPECT_THAT(seen, ElementsAre(0, 0, 0, -10, 0, -20, 0));
}

TEST_F(inputs_with_options, inputs_that_fail_uncalled_let_other_handlers_in) {
  weir::task_queue queue{io, 1};
  std::uint64_t failed_by_then = 0;
  const auto refuse = [&](int /*input*/) -> weir::result<void> {
    asio::post(io, [&] { failed_by_then = queue.stats().failed; });
    return weir::throttled(2h);
  };
  run([&]() -> asio::awaitable<void> {
    std::ignore = co_await queue.map(std::views::iota(0, 5000), refuse);
  });
  EXPECT_EQ(queue.stats().failed, 5000U);
  EXPECT_LT(failed_by_then, 1000U);
}

TEST(pipeline_on_threads, ends_in_a_map) {
  weir::task_queue first{4};
  weir::task_queue second{2};
  const auto results = second.map(
      first.stream(std::views::iota(0, 500), [](int input) { return input + 1; }),
      [](int input) { return input * 2; }, weir::blocking);
  ASSERT_EQ(results.size(), 500U);
  for (std::size_t i = 0; i < results.size(); ++i) ASSERT_EQ(*results[i], static_cast<int>(i + 1) * 2);
}

}  // namespace
