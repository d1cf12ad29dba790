// Failures that are easy to lose: those in values, those of work never accepted, and cancellations.

#include <numeric>
#include <system_error>

#include "support/simulated.hpp"

namespace {

class lost_failures : public simulated {
 protected:
  weir::queue_options reporting(weir::queue_options options) {
    options.on_unobserved_failure = [this](const weir::failure& lost) { reported.push_back(lost.message()); };
    return options;
  }

  std::vector<std::string> reported;
};

/// Has the members of `std::expected` that weir looks for.
struct expected_number {
  using error_type = std::string;
  [[nodiscard]] bool has_value() const { return reason.empty(); }
  [[nodiscard]] const std::string& error() const { return reason; }

  std::string reason;
};

TEST_F(lost_failures, a_set_error_code_is_retried_and_counted_and_still_read) {
  weir::task_queue queue{io, {.retry = {.retries = 2, .delay = 1ms}}};
  int tries = 0;
  auto job = queue.add([&] {
    ++tries;
    return std::make_error_code(std::errc::io_error);
  });
  auto fine = queue.add([] { return std::error_code{}; });
  time.run();
  EXPECT_EQ(tries, 3);
  EXPECT_EQ(job.get(), std::errc::io_error);
  EXPECT_FALSE(fine.get());
  EXPECT_EQ(queue.stats().failed, 1U);
  EXPECT_EQ(queue.stats().succeeded, 1U);
}

TEST_F(lost_failures, an_expected_with_an_error_is_reported_if_nobody_reads_it) {
  weir::task_queue queue{io, reporting({})};
  queue.add([] { return expected_number{"no such row"}; }).detach();
  queue.add([] { return expected_number{}; }).detach();
  time.run();
  EXPECT_THAT(reported, ElementsAre("no such row"));
}

TEST_F(lost_failures, an_error_code_in_a_result_is_only_a_value) {
  weir::task_queue queue{io, {.retry = {.retries = 2}}};
  auto job =
      queue.add([]() -> weir::result<std::error_code> { return std::make_error_code(std::errc::io_error); });
  time.run();
  EXPECT_EQ(job.get(), std::errc::io_error);
  EXPECT_EQ(queue.stats().retries, 0U);
}

TEST_F(lost_failures, work_that_was_never_accepted_is_reported) {
  weir::task_queue children{io, reporting({.limit = 1, .max_pending = 1})};
  weir::task_queue parents{io, {.limit = 4, .timeout = 10ms}};
  const task child = work("child", 100);
  const auto parent = [&]() -> asio::awaitable<void> { (co_await children.add_when_room(child)).detach(); };
  jobs added;
  for (int i = 0; i < 4; ++i) added.push_back(parents.add(parent));
  time.run();
  EXPECT_EQ(calls.size(), 2U);
  EXPECT_THAT(reported, ElementsAre(HasSubstr("never ran"), HasSubstr("never ran")));
}

TEST_F(lost_failures, fail_fast_names_its_cause) {
  weir::task_queue queue{io, 3};
  const std::vector<int> inputs{0, 1, 2, 3};
  const auto fn = [](int input) -> step {
    co_await weir::sleep(input == 2 ? 1ms : 50ms);
    co_return weir::fail("disk full");
  };
  run([&]() -> asio::awaitable<void> {
    auto results = co_await queue.map(inputs, fn, {.fail_fast = true});
    EXPECT_THAT(outcomes(results), ElementsAre("cancelled", "cancelled", "task_failed", "cancelled"));
    EXPECT_EQ(results[0].error().message(), "cancelled because input 2 failed: disk full");
    EXPECT_EQ(results[3].error().message(), results[0].error().message());
  });
}

TEST_F(lost_failures, a_cancelled_read_of_a_stream_is_not_its_end) {
  weir::task_queue queue{io, 1};
  const std::vector<int> inputs(10);
  auto items =
      queue.stream(inputs, [](int /*input*/) -> asio::awaitable<void> { co_await weir::sleep(10ms); });
  std::vector<std::string> seen;
  bool seemed_complete = false;
  const auto read = [&]() -> asio::awaitable<void> {
    while (const auto next = co_await items.next()) seen.push_back(outcome(next->result));
    seemed_complete = true;
  };
  asio::cancellation_signal signal;
  asio::co_spawn(io, read, asio::bind_cancellation_slot(signal.slot(), [](const std::exception_ptr&) {}));
  at(35, [&] { signal.emit(asio::cancellation_type::terminal); });
  time.run();
  EXPECT_THAT(seen, ElementsAre("ok", "ok", "ok", "cancelled"));
  EXPECT_FALSE(seemed_complete);
}

TEST_F(lost_failures, a_signal_of_no_type_cancels_nothing) {
  weir::task_queue queue{io};
  asio::cancellation_signal signal;
  std::string seen;
  queue.run(work("A", 10), asio::bind_cancellation_slot(signal.slot(), [&](const weir::result<void>& ended) {
              seen = outcome(ended);
            }));
  at(5, [&] { signal.emit(asio::cancellation_type::none); });
  time.run();
  EXPECT_EQ(seen, "ok");
}

TEST_F(lost_failures, value_or_gives_the_fallback_only_for_a_failure) {
  const weir::result<std::string> found{"Ann"};
  EXPECT_EQ(found.value_or("nobody"), "Ann");
  EXPECT_EQ(weir::result<std::string>{weir::fail("gone")}.value_or("nobody"), "nobody");
}

class stream_window : public simulated {
 protected:
  /// Streams items of 10 ms, of which every `every`th fails once. Gives the most that were taken and unread.
  int stream_all(int count, int every, const weir::stream_options& options, std::chrono::seconds delay = 1s) {
    weir::task_queue queue{io, {.limit = 4, .retry = {.retries = 1, .delay = delay, .jitter = 0}}};
    std::vector<int> inputs(static_cast<std::size_t>(count));
    std::iota(inputs.begin(), inputs.end(), 0);
    int unread = 0;
    int most = 0;
    const auto fn = [&](int input, weir::attempt& now) -> step {
      if (now.number() == 1) most = std::max(most, ++unread);
      co_await weir::sleep(10ms);
      co_return input % every == 0 && now.number() == 1 ? weir::fail("once") : weir::result<void>{};
    };
    auto items = queue.stream(inputs, fn, options);
    run([&]() -> asio::awaitable<void> {
      while (const auto next = co_await items.next()) --unread;
    });
    return most;
  }
};

TEST_F(stream_window, the_default_window_stretches) {
  stream_all(1000, 10, {});
  EXPECT_LE(now(), 4000);  // The calls take 2,750 ms, and the last retry waits a second.
}

TEST_F(stream_window, the_stretch_is_bounded) {
  EXPECT_EQ(stream_all(3000, 1, {.ordered = true}, 1min), 1000);
}

TEST_F(stream_window, a_window_that_was_set_is_strict) { EXPECT_EQ(stream_all(100, 10, {.window = 8}), 8); }

}  // namespace
