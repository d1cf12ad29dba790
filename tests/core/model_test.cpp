// Drives the scheduler and the naive model with the same random operations, and compares them after each.

#include <deque>
#include <functional>
#include <memory>
#include <ostream>
#include <set>

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include "core/scheduler.hpp"
#include "core/sync_state.hpp"
#include "model.hpp"

namespace {

using std::chrono::milliseconds;
using weir::detail::entry;
using weir::detail::phase;

int pick(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

std::vector<model::rate> pick_rates(int least = 1, int most = 4) {
  std::vector<model::rate> rates(static_cast<std::size_t>(std::max(pick(-1, 2), 0)));
  for (model::rate& each : rates) each = {pick(least, most), pick(1, 30)};
  return rates;
}

std::vector<weir::rate> real(const std::vector<model::rate>& rates) {
  std::vector<weir::rate> made;
  made.reserve(rates.size());
  for (const model::rate& each : rates) made.push_back({each.calls, milliseconds{each.window}});
  return made;
}

struct unjoined_limit : weir::detail::limit_service {
  [[nodiscard]] std::unique_ptr<weir::detail::limit_member> join(
      const weir::queue_options& /*limits*/,
      std::weak_ptr<weir::detail::limit_client> /*client*/) const override {
    return nullptr;
  }
};

weir::queue_options options_of(const model& start) {
  weir::queue_options options{
      .limit = start.limit,
      .max_pending = start.max_pending,
      .rates = real(start.rates),
      .per_key_limit = start.per_key_limit,
      .per_key_rates = real(start.per_key_rates),
      .retry = {.retries = 1000, .delay = milliseconds{5}, .factor = 1, .jitter = 0},
      .throttle = {.max_attempts = 1000, .max_pause = milliseconds{start.throttle_pause}, .adaptive = false},
      .cost_rates = real(start.cost_rates),
      .per_key_cost_rates = real(start.per_key_cost_rates),
      .fair_keys = start.fair_keys,
      .per_key_max_pending = start.per_key_max_pending};
  if (start.max_wait != 0) options.max_wait = milliseconds{start.max_wait};
  if (start.is_shared) options.shared = weir::shared_limit{std::make_shared<unjoined_limit>()};
  return options;
}

struct subject {
  explicit subject(const model& start) : options(options_of(start)) {}

  // A shared limit that has no other member grants all that it is asked for.
  void grant() {
    scheduler.grant();
    scheduler.admitted().clear();
    scheduler.rejected().clear();
    if (!options.shared) return;
    while (sync.has_news()) {
      const std::size_t wants = sync.make_request({}, false).wants.size();
      sync.apply(std::vector(wants, weir::detail::limit_decision::granted));
    }
    scheduler.wake_when_startable();
  }

  weir::queue_options options;
  std::deque<entry> entries;
  weir::detail::scheduler scheduler{options};
  weir::detail::sync_state sync{scheduler, options};
};

std::vector<phase> phases_in(const model& expected) {
  std::vector<phase> phases;
  phases.reserve(expected.tasks.size());
  for (const model::task& each : expected.tasks) phases.push_back(each.state);
  return phases;
}

// The owner sleeps until `next_wake`, so nothing may become possible before then.
void check_no_wake_up_is_missed(const model& expected, const subject& actual) {
  model later = expected;
  for (int step = 0; step < 40 && milliseconds{later.now + 1} < actual.scheduler.next_wake(); ++step) {
    RC_ASSERT(later.advance(1).empty());
    later.settle_down();
    RC_ASSERT(phases_in(later) == phases_in(expected));
  }
  RC_ASSERT(actual.scheduler.next_wake() > milliseconds{expected.now});
}

void compare(const model& expected, const subject& actual) {
  for (std::size_t id = 0; id < expected.tasks.size(); ++id) {
    RC_ASSERT(static_cast<int>(actual.entries[id].state) == static_cast<int>(expected.tasks[id].state));
  }
  const std::vector<std::size_t> granted = expected.in(phase::granted);
  RC_ASSERT(actual.scheduler.next_granted() ==
            (granted.empty() ? nullptr : &actual.entries[granted.front()]));
  RC_ASSERT(actual.scheduler.pending() == expected.pending());
  RC_ASSERT(actual.scheduler.running() == std::ssize(granted) + std::ssize(expected.in(phase::running)));
  check_no_wake_up_is_missed(expected, actual);
}

struct operation : rc::state::Command<model, subject> {
  virtual void change(model& state) const = 0;
  virtual void perform(const model& before, subject& actual) const = 0;

  void apply(model& state) const final {
    change(state);
    state.settle_down();
  }

  void run(const model& before, subject& actual) const final {
    perform(before, actual);
    actual.grant();
    compare(nextState(before), actual);
  }
};

struct add : operation {
  model::task added{.priority = pick(-1, 1),
                    .weight = std::max(pick(-2, 3), 1),
                    .cost = *rc::gen::element(1, 1, 0, 3, 5),
                    .key = *rc::gen::element<std::string>("", "", "a", "b")};
  bool waits_for_room = pick(0, 1) == 1;

  [[nodiscard]] bool waits_in(const model& state) const {
    return waits_for_room &&
           (added.key.empty() || state.pending_under(added.key) < state.per_key_max_pending);
  }
  void change(model& state) const override { state.add(added, waits_in(state)); }
  void perform(const model& before, subject& actual) const override {
    entry& made = actual.entries.emplace_back();
    weir::task_options options{
        .priority = added.priority, .weight = added.weight, .key = added.key, .cost = added.cost};
    if (waits_in(before)) return actual.scheduler.add_when_room(made, options);
    const bool is_accepted = actual.scheduler.try_add(made, options);
    RC_ASSERT(is_accepted == (made.state != phase::outside));
  }
  void show(std::ostream& out) const override {
    out << "add priority " << added.priority << " weight " << added.weight << " cost " << added.cost
        << " key '" << added.key << "' waits " << waits_for_room;
  }
};

struct call : operation {
  int timeout = std::max(pick(-20, 20), 0);

  void checkPreconditions(const model& state) const override { RC_PRE(!state.in(phase::granted).empty()); }
  void change(model& state) const override { state.call_next(timeout); }
  void perform(const model& before, subject& actual) const override {
    entry& called = *actual.scheduler.next_granted();
    weir::detail::scheduler::begin(called);
    if (timeout != 0 || called.extras) weir::detail::extras_of(called).timeout = milliseconds{timeout};
    if (actual.scheduler.needs_time_for(called)) {
      actual.scheduler.record_call(called);
    } else {
      actual.scheduler.count_call(called);
      actual.scheduler.advance(milliseconds{before.now});
    }
    // Apart from the model's own reasoning: a key's rates never change, so no call may exceed them.
    const std::string& key = before.tasks[before.in(phase::granted).front()].key;
    for (const model::rate& each : before.per_key_rates) {
      RC_ASSERT(key.empty() || before.spent(each.window, key, false) <= each.calls);
    }
  }
  void show(std::ostream& out) const override { out << "call with timeout " << timeout; }
};

struct end_attempt : operation {
  enum class how : std::uint8_t { finish, retry, throttle };

  explicit end_attempt(const model& state) : id(*rc::gen::elementOf(state.in(phase::running))) {}

  std::size_t id;
  how ends = *rc::gen::element(how::finish, how::finish, how::retry, how::throttle);

  void checkPreconditions(const model& state) const override {
    RC_PRE(id < state.tasks.size());
    RC_PRE(state.tasks[id].state == phase::running);
    // A third refusal may be the task's own, which policies_test.cpp covers.
    const bool is_third_refusal = ends == how::throttle && state.tasks[id].refusals == 2;
    RC_PRE(!is_third_refusal);
  }
  void change(model& state) const override {
    if (ends == how::retry) return state.retry(id, 5);
    if (ends == how::throttle) return state.throttle(id);
    state.tasks[id].state = phase::outside;
  }
  void perform(const model& before, subject& actual) const override {
    entry& ended = actual.entries[id];
    if (ends == how::finish) return actual.scheduler.finish(ended);
    const weir::failure failed =
        ends == how::retry ? weir::fail("again") : weir::throttled(milliseconds{before.throttle_pause});
    actual.scheduler.end_attempt(
        ended, report_failure({.retries = 1000}, ended, weir::detail::access::cause_in(failed), {}));
  }
  void show(std::ostream& out) const override { out << "end " << id << " in way " << static_cast<int>(ends); }
};

struct cancel : operation {
  explicit cancel(const model& state) : id(*rc::gen::inRange<std::size_t>(0, state.tasks.size())) {}

  std::size_t id;

  void checkPreconditions(const model& state) const override { RC_PRE(id < state.tasks.size()); }
  void change(model& state) const override { state.remove(id); }
  void perform(const model& /*before*/, subject& actual) const override {
    actual.scheduler.remove(actual.entries[id]);
  }
  void show(std::ostream& out) const override { out << "cancel " << id; }
};

struct pass_time : operation {
  int by = pick(1, 12);

  void change(model& state) const override { state.advance(by); }
  void perform(const model& before, subject& actual) const override {
    actual.scheduler.advance(milliseconds{before.now + by});
    std::multiset<const entry*> expected;
    for (const std::size_t id : model{before}.advance(by)) expected.insert(&actual.entries[id]);
    const std::vector<entry*> overdue = std::exchange(actual.scheduler.overdue(), {});
    RC_ASSERT(std::multiset<const entry*>(overdue.begin(), overdue.end()) == expected);
  }
  void show(std::ostream& out) const override { out << "pass " << by; }
};

struct steer : operation {
  int limit = pick(1, 5);
  bool paused = pick(0, 4) == 0;
  std::vector<model::rate> rates = pick_rates();
  bool clears = pick(0, 5) == 0;

  static bool is_cleared(const model::task& each) {
    return each.state == phase::awaiting_room || each.state == phase::waiting ||
           each.state == phase::backing_off;
  }

  void change(model& state) const override {
    state.limit = limit;
    state.paused = paused;
    state.rates = rates;
    for (model::task& each : state.tasks) {
      if (clears && is_cleared(each)) each.state = phase::outside;
    }
    if (clears) state.awaited_retry.clear();
  }
  void perform(const model& before, subject& actual) const override {
    actual.scheduler.set_limit(limit);
    actual.scheduler.set_paused(paused);
    actual.scheduler.set_rates(real(rates));
    if (!clears) return;
    const std::vector<entry*> removed = actual.scheduler.clear();
    RC_ASSERT(std::ssize(removed) == std::ranges::count_if(before.tasks, is_cleared));
  }
  void show(std::ostream& out) const override {
    out << "set limit " << limit << " paused " << paused << " clear " << clears << " rates";
    for (const model::rate& each : rates) out << ' ' << each.calls << '/' << each.window;
  }
};

struct pause_for : operation {
  std::string key = *rc::gen::element<std::string>("", "a", "b");
  int length = pick(1, 10);

  void change(model& state) const override { state.pause(key, length); }
  void perform(const model& /*before*/, subject& actual) const override {
    actual.scheduler.pause_for(milliseconds{length}, key);
  }
  void show(std::ostream& out) const override { out << "pause '" << key << "' for " << length; }
};

struct set_key_limit : operation {
  int limit = pick(1, 4);

  void change(model& state) const override { state.own_limit["a"] = limit; }
  void perform(const model& /*before*/, subject& actual) const override {
    actual.scheduler.set_key_limits("a", {.limit = limit});
  }
  void show(std::ostream& out) const override { out << "set the limit of 'a' to " << limit; }
};

model pick_model() {
  model start{.limit = pick(1, 5),
              .max_pending = *rc::gen::element(0, 1, 3, 1000, 1000),
              .per_key_limit = pick(1, 3),
              .per_key_max_pending = *rc::gen::element(0, 2, 1000, 1000),
              .rates = pick_rates(),
              .per_key_rates = pick_rates(),
              .cost_rates = pick_rates(5, 12),
              .per_key_cost_rates = pick_rates(5, 12),
              .throttle_pause = pick(0, 15),
              .max_wait = *rc::gen::element(0, 0, 30),
              .fair_keys = pick(0, 1) == 1,
              .is_shared = pick(0, 3) == 0};
  // Under a shared limit a task waits for its grant, and so needs room where otherwise it would not.
  if (start.is_shared) start.max_pending = start.per_key_max_pending = 1000;
  return start;
}

TEST(scheduler, agrees_with_the_naive_model) {
  // The seed and the number of cases come from RC_PARAMS, which the build sets.
  EXPECT_TRUE(rc::check([] {
    const model start = pick_model();
    subject actual{start};
    rc::state::check(start, actual,
                     rc::state::gen::execOneOfWithArgs<add, add, add, call, call, call, end_attempt,
                                                       end_attempt, end_attempt, pass_time, pass_time, cancel,
                                                       steer, pause_for, set_key_limit>());

    // Once all have left and time has passed, nothing of them remains.
    for (entry& each : actual.entries) actual.scheduler.remove(each);
    actual.grant();
    actual.scheduler.advance(std::chrono::hours{1});
    actual.grant();
    RC_ASSERT(actual.scheduler.running() + actual.scheduler.pending() == 0);
    RC_ASSERT(actual.scheduler.keys_in_memory() == 0U);
    RC_ASSERT(actual.scheduler.next_wake() == weir::detail::never);
  }));
}

}  // namespace
