// Random attempts, with every outcome, against all the policies at once. Whatever they say, the scheduler
// must keep its guarantees, and every task must settle.

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "core/scheduler.hpp"

namespace {

using namespace std::chrono_literals;
using namespace weir::detail;

// What the other side has said about one key, or about the queue.
struct statements {
  instant paused_until = instant::min();
  bool is_away = false;
  int calls_before_outage = 0;
  int probes = 0;  // Under way.
  // A quota with one window, which the other side counts as the calls start.
  int remaining = 25;
  bool has_stated_quota = false;
};

class random_run {
 public:
  explicit random_run(unsigned seed) : random_(seed), core_(draw_options()) {}

  void run() {
    for (int step = 0; step < 400; ++step) {
      const int chosen = draw(10);
      if (chosen < 3) add();
      if (chosen >= 3 && chosen < 7 && !running_.empty()) end_one(draw(10));
      if (chosen == 7) cancel_one();
      if (chosen > 7) core_.advance(core_.now() + std::chrono::milliseconds{draw(80)});
      carry_out();
    }
    // From here on all calls succeed, and the owner wakes only when it is told to.
    while (!running_.empty() || core_.next_wake() != never) {
      running_.empty() ? core_.advance(core_.next_wake()) : end_one(9);
      carry_out();
    }
    EXPECT_TRUE(
        std::ranges::all_of(entries_, [](const entry& each) { return each.state == phase::outside; }));
    core_.advance(core_.now() + 2h);
    EXPECT_EQ(core_.keys_in_memory(), 0U);
  }

 private:
  // The random steps end before any of these times can pass.
  static constexpr instant quota_reset = 50s;

  struct call {
    entry* task;
    int number;
    bool is_probe;
    int remaining;
  };

  int draw(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }

  weir::queue_options draw_options() {
    weir::queue_options options{.limit = 1 + draw(6),
                                .max_pending = draw(2) == 0 ? draw(4) : 1000,
                                .per_key_limit = 1 + draw(3),
                                .retry = {.retries = 2, .delay = 30ms},
                                .throttle = {.adaptive = draw(8) == 0},
                                .cost_rates = {{40, 100ms}},
                                .fair_keys = draw(2) == 0,
                                .per_key_max_pending = draw(2) == 0 ? draw(3) : 1000};
    if (draw(3) == 0) options.max_wait = 2s;
    return options;
  }

  void add() {
    const std::string key = keyed_ ? std::string(1, static_cast<char>('a' + draw(3))) : "";
    core_.add_when_room(entries_.emplace_back(), {.priority = draw(2), .key = key, .cost = draw(10)});
  }

  void cancel_one() {
    if (entries_.empty()) return;
    entry& chosen = entries_[random_() % entries_.size()];
    if (chosen.state != phase::running) core_.remove(chosen);
  }

  void carry_out() {
    for (core_.grant(); core_.has_computation(); core_.grant()) {
      std::unique_ptr<computation> job = core_.take_computation();
      job->run();
      core_.complete(std::move(job));
    }
    core_.admitted().clear();
    core_.rejected().clear();
    if (entry* granted = core_.next_granted()) {
      make_call(*granted);
      carry_out();
    }
  }

  void make_call(entry& granted) {
    statements& said = said_[std::string{key_of(granted)}];
    scheduler::begin(granted);
    EXPECT_TRUE(core_.may_call(granted));
    core_.record_call(granted);
    EXPECT_GE(core_.now(), said.paused_until);
    if (said.is_away && core_.now() < quota_reset) {
      EXPECT_EQ(said.probes++, 0);
    }
    if (said.has_stated_quota && core_.now() < quota_reset) {
      EXPECT_GT(said.remaining, 0);
    }
    running_.push_back({&granted, ++calls_, said.is_away, --said.remaining});
  }

  void end_one(int outcome) {
    std::swap(running_[random_() % running_.size()], running_.back());
    const call ended = running_.back();
    running_.pop_back();
    statements& said = said_[std::string{key_of(*ended.task)}];
    if (ended.is_probe) --said.probes;
    if (draw(3) == 0) core_.set_cost(*ended.task, draw(60));
    if (outcome != 0 && core_.now() < quota_reset) {
      core_.note_quota(*ended.task, {.remaining = ended.remaining, .reset = quota_reset - core_.now()});
      said.has_stated_quota = true;
    }

    attempt_report report;
    if (outcome < 3) {
      const weir::failure failed = draw_failure(outcome, ended, said);
      report = report_failure({.retries = 2}, *ended.task, access::cause_in(failed), stop_reason::none);
    } else if (ended.is_probe) {
      said.is_away = false;
    }
    if (core_.end_attempt(*ended.task, report).settles) core_.finish(*ended.task);
  }

  weir::failure draw_failure(int outcome, const call& ended, statements& said) {
    const entry_extras& history = extras_of(*ended.task);
    if (outcome == 0) {
      if (!said.is_away && !history.has_met_outage && ended.number > said.calls_before_outage) {
        said.is_away = true;
        said.calls_before_outage = calls_;
        said.paused_until = std::max<instant>(said.paused_until, core_.now() + 500ms);
      }
      return weir::outage("away");
    }
    if (outcome == 1) return weir::fail("again");
    const std::chrono::milliseconds wait{draw(100)};
    // A later refusal may be the task's own.
    if (history.refusals.count < 2) {
      said.paused_until = std::max<instant>(said.paused_until, core_.now() + wait);
    }
    return weir::throttled(wait);
  }

  std::mt19937 random_;
  bool keyed_ = draw(2) == 0;
  std::deque<entry> entries_;
  scheduler core_;
  std::vector<call> running_;
  std::map<std::string, statements> said_;
  int calls_ = 0;
};

TEST(policies, keep_to_pauses_quotas_and_outages_and_settle_every_task) {
  for (unsigned seed = 1; seed <= 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    random_run{seed}.run();
  }
}

void call_once(scheduler& core, const std::string& key) {
  entry task;
  ASSERT_TRUE(core.try_begin(task, {.key = key}));
  scheduler::begin(task);
  core.record_call(task);
  core.finish(task);
}

TEST(keys, one_that_only_remembers_a_call_takes_at_most_150_bytes) {
  constexpr std::size_t count = 20'000;
  const auto name = [](std::size_t number) { return "customer-" + std::to_string(number) + "@example.com"; };
  const auto allocated = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  scheduler core{{.per_key_rates = {{1, 1h}}}};
  const std::size_t before = allocated();
  for (std::size_t number = 0; number < count; ++number) call_once(core, name(number));
  EXPECT_LE(allocated() - before, 150 * count);

  entry again;
  core.advance(59min);
  EXPECT_FALSE(core.try_begin(again, {.key = name(7)}));
  core.advance(1h);
  EXPECT_EQ(core.keys_in_memory(), 0U);
}

TEST(keys, restored_calls_count_against_rates_and_cost_rates) {
  scheduler core{{.per_key_rates = {{2, 10s}}, .cost_rates = {{100, 5s}}}};
  core.advance(1s);
  core.restore_call(8s, "a", 1);
  core.restore_call(4s, "a", 100);
  entry unkeyed;
  entry keyed;
  core.add_when_room(keyed, {.key = "a"});
  core.add_when_room(unkeyed, {});
  for (const auto& [due, next] : {std::pair{2s, &unkeyed}, std::pair{3s, &keyed}}) {
    core.grant();
    EXPECT_EQ(core.next_wake(), due);
    core.advance(due);
    core.grant();
    EXPECT_EQ(next->state, phase::granted);
  }
}

}  // namespace
