#include <ranges>

#include "support/simulated.hpp"

namespace {

using namespace asio::experimental::awaitable_operators;

class streams : public simulated {
 protected:
  weir::stream<void> stream_of(weir::task_queue& queue, std::vector<int> lengths,
                               const weir::stream_options& options = {}) {
    return queue.stream(std::move(lengths), [this](int length) { return work("A", length)(); }, options);
  }

  weir::stream<void> endless(weir::task_queue& queue, const weir::stream_options& options = {}) {
    auto counted = std::views::iota(0) | std::views::transform([this](int /*n*/) { return ++taken; });
    return queue.stream(std::move(counted), [this](int /*n*/) { return work("A", 10)(); }, options);
  }

  /// Such as "1 ok@10".
  std::vector<std::string> read_all(weir::stream<void> items) {
    std::vector<std::string> read;
    run([&]() -> asio::awaitable<void> {
      while (const auto next = co_await items.next()) {
        read.push_back(std::to_string(next->index) + " " + outcome(next->result) + "@" +
                       std::to_string(now()));
      }
      EXPECT_FALSE(co_await items.next());
    });
    return read;
  }

  int taken = 0;
};

TEST_F(streams, unordered_results_come_as_they_finish) {
  weir::task_queue queue{io, 2};
  EXPECT_THAT(read_all(stream_of(queue, {100, 10, 10, 10})),
              ElementsAre("1 ok@10", "2 ok@20", "3 ok@30", "0 ok@100"));
}

TEST_F(streams, ordered_results_wait_for_the_head_within_the_window) {
  weir::task_queue queue{io, 2};
  EXPECT_THAT(read_all(stream_of(queue, {100, 10, 10, 10}, {.ordered = true, .window = 2})),
              ElementsAre("0 ok@100", "1 ok@100", "2 ok@110", "3 ok@110"));
  EXPECT_THAT(starts, ElementsAre(0, 0, 100, 100));
}

TEST_F(streams, work_begins_at_the_first_read_and_goes_on_until_the_window_is_full) {
  weir::task_queue queue{io, 3};
  auto items = endless(queue);
  time.run();
  EXPECT_EQ(taken, 0);
  run([&]() -> asio::awaitable<void> { EXPECT_TRUE(co_await items.next()); });
  EXPECT_EQ(taken, 1 + 6);
  EXPECT_EQ(calls.size(), 7U);
  queue.set_limit(4);
  time.run();
  EXPECT_EQ(taken, 1 + 8);
}

TEST_F(streams, stop_cancels_the_rest_and_waits_for_it) {
  weir::task_queue queue{io, 2};
  const std::vector<task> tasks{work("A", 10), stubborn("B", 50), work("C", 500), work("D", 500)};
  auto items = queue.stream(tasks, [](const task& each) { return each(); });
  run([&]() -> asio::awaitable<void> {
    EXPECT_TRUE(co_await items.next());
    co_await items.stop();
    EXPECT_EQ(now(), 50);
    EXPECT_EQ(active, 0);
    EXPECT_FALSE(co_await items.next());
    co_await items.stop();
  });
  EXPECT_THAT(calls, testing::Not(testing::Contains(testing::StartsWith("D"))));
}

TEST_F(streams, a_stream_made_before_close_runs_to_its_end_and_one_made_after_reads_closed) {
  weir::task_queue queue{io, 1};
  auto before = stream_of(queue, {10, 10, 10});
  queue.close();
  EXPECT_THAT(read_all(stream_of(queue, {10, 10})), ElementsAre("0 closed@0", "1 closed@0"));
  EXPECT_THAT(read_all(std::move(before)), ElementsAre("0 ok@10", "1 ok@20", "2 ok@30"));
}

TEST_F(streams, after_clear_each_input_left_reads_cancelled) {
  weir::task_queue queue{io, 1};
  at(5, [&] { queue.clear(); });
  EXPECT_THAT(read_all(stream_of(queue, {10, 10, 10, 10}, {.ordered = true})),
              ElementsAre("0 ok@10", "1 cancelled@10", "2 cancelled@10", "3 cancelled@10"));
}

TEST_F(streams, after_cancel_an_endless_stream_says_so_and_ends) {
  weir::task_queue queue{io, 1};
  at(15, [&] { queue.cancel(); });
  EXPECT_THAT(read_all(endless(queue, {.ordered = true, .window = 1})),
              ElementsAre("0 ok@10", "1 cancelled@15", "2 cancelled@15"));
}

TEST_F(streams, a_cancelled_read_loses_nothing) {
  weir::task_queue queue{io, 1};
  auto items = stream_of(queue, {100, 10});
  run([&]() -> asio::awaitable<void> {
    const auto winner = co_await (items.next() || weir::sleep(10ms));
    EXPECT_EQ(winner.index(), 1U);
  });
  EXPECT_THAT(read_all(std::move(items)), ElementsAre("0 ok@110", "1 ok@110"));
}

TEST_F(streams, several_readers_share_the_items) {
  weir::task_queue queue{io, 2};
  auto items = stream_of(queue, {10, 10, 10, 10, 10});
  std::vector<std::size_t> read;
  for (int reader = 0; reader < 3; ++reader) {
    spawn([&]() -> asio::awaitable<void> {
      while (const auto next = co_await items.next()) read.push_back(next->index);
    });
  }
  time.run();
  EXPECT_THAT(read, testing::UnorderedElementsAre(0, 1, 2, 3, 4));
}

TEST_F(streams, failures_left_unread_are_reported) {
  std::vector<std::string> reported;
  weir::task_queue queue{io, {.on_unobserved_failure = [&](const weir::failure& unread) {
                           reported.push_back(unread.message());
                         }}};
  {
    auto items =
        queue.stream(std::vector{"read", "unread"}, [](const char* name) { return weir::fail(name); });
    items.next(asio::detached);
    time.run();
  }
  EXPECT_THAT(reported, ElementsAre("unread"));
}

}  // namespace
