// Finding a limit that the queue is not told, on virtual time. bench/throttles.cpp gives the full figures.

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "support/asio.hpp"
#include "support/quota_service.hpp"
#include "support/service.hpp"

namespace {

using namespace simulation;
using namespace std::chrono_literals;
using std::chrono::nanoseconds;

// --- Simulated services

struct bound {
  double times_ideal = 1.3;
  int refused = 30;
};

// Each style of wait gets `seeds` services. All keep within `worst`, and all but `misses` meet the target.
void expect_within(spread range, kind is, unsigned seeds, bound worst = {}, int misses = 0) {
  unsigned seed = 2'000'000;
  int missed = 0;
  for (const stated_wait wait : all_waits) {
    for (unsigned run = 0; run < seeds; ++run) {
      const service drawn = draw_service(range, is, wait, seed++);
      const outcome seen = run_against(drawn);
      EXPECT_EQ(seen.succeeded, tasks) << drawn.describe();
      EXPECT_LE(seen.times_ideal, worst.times_ideal) << drawn.describe();
      EXPECT_LE(seen.refused, worst.refused) << drawn.describe();
      if (!seen.meets_target()) ++missed;
    }
  }
  EXPECT_LE(missed, misses) << is.name();
}

TEST(Adaptive, FindsASlidingWindow) { expect_within(spread::ordinary, {limiter::sliding_window}, 10); }
TEST(Adaptive, FindsAFixedWindow) { expect_within(spread::ordinary, {limiter::fixed_window}, 10); }
TEST(Adaptive, FindsATokenBucket) { expect_within(spread::ordinary, {limiter::token_bucket}, 10); }
TEST(Adaptive, FindsACapOnCallsAtOnce) { expect_within(spread::ordinary, {limiter::at_once}, 10); }

TEST(Adaptive, MostlyMeetsTheTargetWithWindowsOfUpToTenSeconds) {
  for (const limiter type : steady_limiters) expect_within(spread::mixed_windows, {type}, 3, {1.3, 40}, 1);
}

TEST(Adaptive, FindsTwentyASecondAndFiveAtOnce) {
  for (const stated_wait wait : all_waits) {
    const outcome seen = run_against({.is = {limiter::sliding_window},
                                      .wait = wait,
                                      .also_at_once = 5,
                                      .latency_spread = 0.5,
                                      .queue_limit = 16});
    EXPECT_TRUE(seen.meets_target()) << name_of(wait) << ": " << seen.times_ideal << "x, " << seen.refused;
  }
}

TEST(Adaptive, MostlyMeetsTheTargetUnderAPenalty) {
  expect_within(spread::ordinary, {limiter::penalty}, 5, {1.7, 45}, 5);
}

TEST(Adaptive, FollowsALimitThatHalves) {
  for (const limiter type : steady_limiters) {
    expect_within(spread::ordinary, {type, change::halves}, 3, {1.7, 50}, 3);
  }
}

TEST(Adaptive, FollowsALimitThatDoubles) {
  for (const limiter type : steady_limiters) {
    expect_within(spread::ordinary, {type, change::doubles}, 3, {1.9, 40}, 6);
  }
}

TEST(Adaptive, FindsAWindowOfAMinute) {
  expect_within(spread::minute_windows, {limiter::sliding_window}, 3, {1.5, 70}, 3);
}

TEST(Adaptive, FindsALimitAcrossANetworkThatReordersCalls) {
  expect_within(spread::network, {limiter::sliding_window}, 5, {1.4, 40}, 1);
}

TEST(Adaptive, LosesLittleMoreThanTheFirstBurstUnderALargeQueueLimit) {
  for (const int limit : {50, tasks}) {
    const outcome seen = run_against({.is = {limiter::sliding_window}, .queue_limit = limit});
    EXPECT_EQ(seen.succeeded, tasks);
    EXPECT_LE(seen.times_ideal, 1.3);
    EXPECT_LE(seen.refused, limit);
  }
}

// --- Simulated services that state their quotas, or go away

// The last bound is for a sliding window that states only when its oldest call expires.
void expect_within(setting of_run, bound usual, std::optional<bound> by_oldest = {}) {
  for (const counting way : all_countings) {
    const bound worst = way == counting::sliding_window_by_oldest ? by_oldest.value_or(usual) : usual;
    for (unsigned seed = 1; seed <= 3; ++seed) {
      const quota_outcome seen = run_against_quota(way, of_run, seed);
      EXPECT_EQ(seen.succeeded, tasks) << seen.service;
      EXPECT_LE(seen.times_ideal, worst.times_ideal) << seen.service;
      EXPECT_LE(seen.refused, worst.refused) << seen.service;
    }
  }
}

TEST(StatedQuota, IsUsedInFullWithNoRefusal) { expect_within(setting::alone, {1.05, 0}); }
TEST(StatedQuota, IsSharedWithAnotherClient) {
  expect_within(setting::beside_another_client, {1.15, 10}, bound{1.35, 20});
}
TEST(StatedQuota, OfTokensIsKeptByCostRates) { expect_within(setting::tokens_told, {1.1, 0}); }
TEST(StatedQuota, OfTokensIsKeptWithStatedCosts) { expect_within(setting::tokens_reported, {1.1, 0}); }
TEST(StatedQuota, OfTokensIsKeptFromReportsAlone) {
  expect_within(setting::tokens_unknown, {1.15, 10}, bound{1.2, 10});
}

TEST(Outage, OfAMinuteLosesNoTask) {
  for (unsigned seed = 1; seed <= 10; ++seed) {
    const outage_outcome seen = run_through_outage(seed);
    EXPECT_EQ(seen.failed, 0) << seed;
    EXPECT_LE(seen.probes, 11) << seed;
    EXPECT_LE(seen.seconds_to_recover, 15) << seed;
  }
}

// --- Scripted services

struct reply {
  nanoseconds takes{};
  bool refuses = false;
  std::optional<nanoseconds> wait{};
};

// A queue whose calls, numbered from 0, are answered by a script.
class scripted {
 public:
  scripted(weir::queue_options options, std::function<reply(int)> script)
      : queue_(io_, std::move(options)), script_(std::move(script)) {}

  void add(int count, const weir::task_options& options = {}) {
    for (int task = 0; task < count; ++task) queue_.add([this] { return request(); }, options).detach();
  }

  void run(int count, const weir::task_options& options = {}) {
    add(count, options);
    time_.run();
  }

  [[nodiscard]] nanoseconds now() const { return time_.elapsed(); }
  [[nodiscard]] const std::vector<nanoseconds>& calls() const { return calls_; }
  [[nodiscard]] int succeeded() const { return static_cast<int>(queue_.stats().succeeded); }
  [[nodiscard]] int refused() const { return static_cast<int>(queue_.stats().throttles); }

 private:
  asio::awaitable<weir::result<void>> request() {
    const reply answer = script_(static_cast<int>(calls_.size()));
    calls_.push_back(now());
    if (answer.takes > 0s) co_await weir::sleep(answer.takes);
    if (!answer.refuses) co_return weir::result<void>{};
    co_return answer.wait ? weir::throttled(*answer.wait) : weir::throttled();
  }

  asio::io_context io_;
  weir::virtual_time time_{io_};
  weir::task_queue queue_;
  std::function<reply(int)> script_;
  std::vector<nanoseconds> calls_;
};

// Accepts `allowed` calls in each whole second.
auto per_second(int allowed, nanoseconds latency, const std::optional<scripted>& run) {
  return [=, &run, second = -1s, used = 0](int) mutable {
    const auto now = std::chrono::floor<std::chrono::seconds>(run->now());
    if (std::exchange(second, now) != now) used = 0;
    return ++used > allowed ? reply{latency / 10, true} : reply{latency};
  };
}

TEST(Adaptive, CallsAgainExactlyAfterTheFirstStatedWait) {
  scripted run{{.limit = 1}, [](int call) { return reply{.refuses = call == 3, .wait = 250ms}; }};
  run.run(4);
  EXPECT_EQ(run.calls().back(), 250ms);
}

TEST(Adaptive, CallsAgainExactlyAfterTheDefaultPauseEvenBesideALongCall) {
  scripted run{{.limit = 2, .throttle = {.default_pause = 3s}},
               [](int call) { return reply{.takes = call == 0 ? 1h : 0h, .refuses = call == 1}; }};
  run.run(2);
  EXPECT_EQ(run.calls().back(), 3s);
}

TEST(Adaptive, KeepsToEachWaitStatedToALoneTask) {
  const std::vector<nanoseconds> waits{2s, 10ms, 50ms, 30min, 1s};
  scripted run{{}, [&](int call) {
                 return call < 5 ? reply{.refuses = true, .wait = waits[static_cast<std::size_t>(call)]}
                                 : reply{};
               }};
  run.run(1);
  ASSERT_EQ(run.calls().size(), 6U);
  for (std::size_t call = 0; call < waits.size(); ++call) {
    EXPECT_EQ(run.calls()[call + 1] - run.calls()[call], waits[call]);
  }
}

TEST(Adaptive, FindsALimitWhoseRefusalsStateAWaitOfZero) {
  for (const bool adaptive : {true, false}) {
    std::optional<scripted> run;
    run.emplace(weir::queue_options{.limit = 4, .throttle = {.adaptive = adaptive}},
                [serve = per_second(20, 10ms, run)](int call) mutable {
                  reply answer = serve(call);
                  answer.wait = 0s;
                  return answer;
                });
    run->run(1000);
    EXPECT_EQ(run->succeeded(), 1000) << adaptive;
    EXPECT_LE(run->refused(), adaptive ? 60 : 2000);
    EXPECT_LE(run->now(), 70s) << adaptive;
  }
}

TEST(Adaptive, IsBackAtAStatedRateRightAfterAStrayRefusal) {
  for (const int refused : {0, 10, 500}) {
    scripted run{{.limit = 8, .rates = {{25, 1s}}}, [&](int call) { return reply{20ms, call == refused}; }};
    run.run(1000);  // 39 s without the refusal.
    EXPECT_LE(run.now(), 42s) << refused;
  }
}

TEST(Adaptive, FindsALimitBelowTheStatedRate) {
  std::optional<scripted> run;
  run.emplace(weir::queue_options{.limit = 8, .rates = {{25, 1s}}}, per_second(15, 20ms, run));
  run->run(1000);
  EXPECT_LE(run->refused(), 40);
  EXPECT_LE(run->now(), 85s);
}

TEST(Adaptive, TakesABurstOfRefusalsAsOneSignal) {
  std::optional<scripted> run;
  run.emplace(weir::queue_options{.limit = 50}, per_second(20, 50ms, run));
  run->run(200);
  EXPECT_LE(run->refused(), 35);
  EXPECT_LE(run->now(), 12s);
}

TEST(Adaptive, IsHardlySlowedByALoneRefusal) {
  for (const int refused : {3, 500, 3000}) {
    for (const std::optional<nanoseconds> wait : {std::optional<nanoseconds>{}, {100ms}, {2s}}) {
      scripted run{{.limit = 8}, [&](int call) { return reply{50ms, call == refused, wait}; }};
      run.run(4800);  // 30 s without the refusal.
      EXPECT_LE(run.now(), 42s) << "call " << refused << ", wait " << wait.value_or(0s).count();
    }
  }
}

TEST(Adaptive, LetsOthersPassAScoutThatRunsForAnHour) {
  for (const int refused : {0, 1, 2}) {
    scripted run{{.limit = 3},
                 [&](int call) { return reply{call == 3 ? nanoseconds{1h} : 10ms, call == refused}; }};
    run.run(100);
    EXPECT_LE(run.calls().back(), 1min) << refused;
  }
}

TEST(Adaptive, WaitsForAPlaceUnderACapWhoseCallsTakeMinutes) {
  std::optional<scripted> run;
  run.emplace(weir::queue_options{.limit = 6}, [&run, ends = std::vector<nanoseconds>{}](int) mutable {
    std::erase_if(ends, [&](nanoseconds end) { return end <= run->now(); });
    if (ends.size() == 2) return reply{10ms, true, 1s};
    ends.push_back(run->now() + 5min);
    return reply{5min};
  });
  run->run(40);
  EXPECT_EQ(run->succeeded(), 40);
  EXPECT_LE(run->now(), 130min);
}

TEST(Adaptive, FindsTheLimitOfAKey) {
  for (const int allowed : {20, 300}) {
    std::optional<scripted> run;
    run.emplace(weir::queue_options{.limit = 10}, per_second(allowed, 20ms, run));
    run->run(30 * allowed, {.key = "host"});
    EXPECT_EQ(run->succeeded(), 30 * allowed);
    EXPECT_LE(run->refused(), 30);
    EXPECT_LE(run->now(), 39s);
  }
}

TEST(Adaptive, FindsALimitFarBelowAHugeFirstBurst) {
  std::optional<scripted> run;
  run.emplace(weir::queue_options{.limit = 5000}, per_second(100, 20ms, run));
  run->run(5000);
  EXPECT_EQ(run->succeeded(), 5000);
  EXPECT_LE(run->refused(), 5000);
}

TEST(Adaptive, SoonLeavesThePaceThatASpellOfRefusalsSuggested) {
  for (const int served_before : {1, 500}) {
    std::optional<scripted> run;
    run.emplace(weir::queue_options{.limit = 8}, [&, reopens = nanoseconds{}](int call) mutable {
      if (call == served_before) reopens = run->now() + 20s;
      return reply{10ms, run->now() < reopens};
    });
    run->run(2000);
    EXPECT_EQ(run->succeeded(), 2000);
    EXPECT_LE(run->now(), 50s) << served_before;
  }
}

TEST(Adaptive, StopsPacingOnceRefusalsStop) {
  scripted run{{.limit = 8}, [](int call) { return reply{10ms, call >= 20 && call < 28}; }};
  run.run(10'000);
  const nanoseconds before = run.now();
  run.run(8);
  EXPECT_EQ(run.calls().back(), before);
}

TEST(Adaptive, TriesAtLeastOnceAMinuteWhileAllIsRefused) {
  scripted run{{.limit = 1, .on_unobserved_failure = [](const weir::failure&) {}},
               [](int) { return reply{.refuses = true}; }};
  run.run(3);
  ASSERT_EQ(run.calls().size(), 60U);
  for (std::size_t call = 1; call < 60; ++call) EXPECT_LE(run.calls()[call] - run.calls()[call - 1], 1min);
}

TEST(Adaptive, KeepsGoingWhenRefusalsAreRandom) {
  std::mt19937 random{1};
  scripted run{{.limit = 8}, [&](int) { return reply{50ms, random() % 20 == 0}; }};
  run.run(1000);
  EXPECT_EQ(run.succeeded(), 1000);
  EXPECT_LE(run.now(), 3 * run.refused() * 1s);
}

TEST(Adaptive, FinishesWithZeroOrHugeWaitsAndNoLatency) {
  for (const nanoseconds wait : {0ns, 1ns, nanoseconds{24h * 365}}) {
    scripted run{{.limit = 4, .throttle = {.max_pause = std::chrono::hours::max()}},
                 [&](int call) { return reply{.refuses = call % 7 == 3, .wait = wait}; }};
    run.run(200);
    EXPECT_EQ(run.succeeded(), 200);
    EXPECT_LE(run.now(), (2 * run.refused() * wait) + 1min) << wait.count();
  }
}

}  // namespace
