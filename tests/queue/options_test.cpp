#include <cmath>
#include <limits>
#include <stdexcept>

#include "support/simulated.hpp"

namespace {

using chosen_options = simulated;
using seconds = std::chrono::duration<double>;

auto is_refused_naming(const std::string& name) {
  return testing::ThrowsMessage<std::invalid_argument>(HasSubstr(": " + name + " must"));
}

TEST_F(chosen_options, a_bad_queue_option_is_named) {
  const std::vector<std::pair<std::string, weir::queue_options>> bad{
      {"limit", {.limit = 0}},
      {"limit", {.limit = -1}},
      {"max_pending", {.max_pending = -1}},
      {"rates", {.rates = {{0, 1s}}}},
      {"rates", {.rates = {{1, 0s}}}},
      {"per_key_limit", {.per_key_limit = 0}},
      {"per_key_rates", {.per_key_rates = {{1, -1s}}}},
      {"timeout", {.timeout = 0s}},
      {"retry.retries", {.retry = {.retries = -1}}},
      {"retry.delay", {.retry = {.delay = -1s}}},
      {"retry.delay", {.retry = {.delay = seconds{std::nan("")}}}},
      {"retry.factor", {.retry = {.factor = 0.5}}},
      {"retry.max_delay", {.retry = {.max_delay = -1s}}},
      {"retry.jitter", {.retry = {.jitter = 1.5}}},
      {"throttle.max_attempts", {.throttle = {.max_attempts = 0}}},
      {"throttle.default_pause", {.throttle = {.default_pause = -1s}}},
      {"throttle.max_pause", {.throttle = {.max_pause = -1s}}},
  };
  for (const auto& each : bad) {
    EXPECT_THAT([&] { weir::task_queue(io, each.second); }, is_refused_naming(each.first));
    EXPECT_THAT([&] { weir::task_queue{each.second}; }, is_refused_naming(each.first));
  }
}

TEST_F(chosen_options, a_bad_change_is_named_and_changes_nothing) {
  weir::task_queue queue{io, 3};
  EXPECT_THAT([&] { queue.set_limit(-1); }, is_refused_naming("limit"));
  EXPECT_THAT(([&] { queue.set_rates({{1, 0s}}); }), is_refused_naming("rates"));
  EXPECT_THAT(([&] { static_cast<void>(queue.stream(std::vector{1}, std::identity{}, {.window = 0})); }),
              is_refused_naming("window"));
  EXPECT_EQ(queue.limit(), 3U);
}

TEST_F(chosen_options, a_bad_task_option_fails_that_task) {
  weir::task_queue queue{io, std::numeric_limits<std::size_t>::max()};
  const std::vector<std::pair<std::string, weir::task_options>> bad{{"weight", {.weight = 0}},
                                                                    {"weight", {.weight = -1}},
                                                                    {"weight", {.weight = 1LL << 32}},
                                                                    {"timeout", {.timeout = -1s}}};
  for (const auto& [name, each] : bad) {
    const weir::result<void> result = queue.run(work("A", 0), each, weir::blocking);
    EXPECT_EQ(outcome(result), "invalid_task");
    EXPECT_THAT(result.error().message(), HasSubstr(name));
  }
}

TEST_F(chosen_options, huge_durations_are_long_waits_not_overflows) {
  constexpr auto huge = std::chrono::hours::max();
  weir::task_queue queue{io,
                         {.limit = 4,
                          .per_key_rates = {{1, huge}},
                          .timeout = huge,
                          .retry = {.retries = 1, .delay = huge, .factor = 1e300, .max_delay = huge},
                          .throttle = {.max_pause = huge}}};
  jobs added;
  added.push_back(queue.add(work("timeout", 10), {.key = "a"}));
  added.push_back(queue.add(work("rate", 10), {.key = "a"}));
  added.push_back(queue.add(work("retry", 0, {weir::fail("x")})));
  added.push_back(queue.add(work("throttle", 0, {weir::throttled(huge)}), {.key = "b"}));
  added.push_back(queue.add([&] { return weir::sleep(huge); }));
  at(1'000'000'000, [&] { queue.cancel(); });
  time.run();
  EXPECT_THAT(outcomes(added), ElementsAre("ok", "cancelled", "cancelled", "cancelled", "cancelled"));
  EXPECT_EQ(calls.size(), 3U);
}

TEST_F(chosen_options, a_long_run_of_retries_stays_at_the_longest_delay) {
  weir::task_queue queue{io, {.retry = {.retries = 2000, .max_delay = 1s, .jitter = 0}}};
  queue.add(work("A", 0, std::vector<weir::failure>(2000, weir::fail("x")))).detach();
  time.run();
  EXPECT_EQ(now(), 2'000'000);
}

static_assert(std::is_trivially_destructible_v<weir::task_options>);
static_assert(std::is_trivially_destructible_v<weir::map_options>);
static_assert(std::is_trivially_destructible_v<weir::stream_options>);

TEST_F(chosen_options, a_limit_may_be_spelled_in_any_integer_type) {
  enum { three = 3 };
  EXPECT_THAT([] { weir::task_queue{0}; }, is_refused_naming("limit"));
  EXPECT_THAT([&] { weir::task_queue(io, 0); }, is_refused_naming("limit"));
  EXPECT_EQ(weir::task_queue{std::size_t{3}}.limit(), 3U);
  EXPECT_EQ(weir::task_queue(io, three).limit(), 3U);
}

}  // namespace
