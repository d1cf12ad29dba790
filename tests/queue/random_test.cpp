// Seeded random use of a whole queue, nested waits included, checked against what its tasks see.

#include <deque>
#include <random>

#include "support/simulated.hpp"

namespace {

class random_use : public simulated, public testing::WithParamInterface<unsigned> {
 protected:
  static constexpr int limit = 4;

  int pick(int low, int high) {
    return low + static_cast<int>(random() % static_cast<unsigned>(high - low + 1));
  }

  weir::task_options pick_options() {
    return {.priority = pick(0, 1), .weight = std::max(pick(-2, 3), 1), .key = pick(0, 2) == 0 ? "key" : ""};
  }

  step attempt(std::int64_t weight, int depth) {
    starts.push_back(now());
    weight_running += weight;
    const std::shared_ptr<void> leave{nullptr, [this, weight](void* /*none*/) { weight_running -= weight; }};
    EXPECT_LE(weight_running, limit);
    co_await weir::sleep(std::chrono::milliseconds{pick(0, 30)});
    const int fate = pick(0, 9);
    if (fate == 0) co_return weir::throttled(std::chrono::milliseconds{pick(0, 20)});
    if (fate == 1) co_return weir::fail("by chance");
    if (fate > 4 || depth == 2) co_return weir::result<void>{};
    weir::job<void>& child = add(depth + 1);
    co_return co_await child.wait();
  }

  weir::job<void>& add(int depth) {
    const weir::task_options chosen = pick_options();
    return added.emplace_back(
        queue.add([this, chosen, depth] { return attempt(chosen.weight, depth); }, chosen));
  }

  void act() {
    switch (pick(0, 29)) {
      case 0: return queue.clear();
      case 1: return queue.cancel();
      case 2: return queue.pause();
      case 3:
      case 4:
      case 5: return queue.resume();
      case 6: return queue.set_limit(pick(1, limit));
      case 7:
      case 8: return added[random() % added.size()].cancel();
      case 9:
        ++idle_waits;
        return queue.on_idle([this](const std::exception_ptr& /*none*/) { --idle_waits; });
      default: static_cast<void>(add(0));
    }
  }

  std::mt19937 random{GetParam()};
  std::int64_t weight_running = 0;
  int idle_waits = 0;
  // No timeout in half the runs, since one would end a deadlock that the queue had missed.
  weir::task_queue queue{io,
                         {.limit = limit,
                          .max_pending = pick(0, 40),
                          .rates = {{5, 50ms}},
                          .per_key_limit = 2,
                          .timeout = GetParam() % 2 == 0 ? std::optional{60ms} : std::nullopt,
                          .retry = {.retries = 1, .delay = 10ms},
                          .on_unobserved_failure = [](const weir::failure& /*unread*/) {}}};
  std::deque<weir::job<void>> added;
};

TEST_P(random_use, settles_every_task_once_within_the_limit_and_the_rate) {
  static_cast<void>(add(0));
  for (int when = 0; when < 3000; when += pick(0, 20)) at(when, [this] { act(); });
  at(3000, [this] {
    queue.resume();
    queue.on_idle([this](const std::exception_ptr& /*none*/) {
      EXPECT_TRUE(std::ranges::all_of(added, &weir::job<void>::ready));
    });
  });
  // A stuck queue must fail the test, not hang it.
  at(100'000'000, [this] { io.stop(); });
  time.run();

  const weir::queue_stats stats = queue.stats();
  EXPECT_EQ(stats.succeeded + stats.failed + stats.timed_out + stats.cancelled + stats.refused, added.size());
  EXPECT_EQ(stats.running + stats.pending, 0U);
  EXPECT_EQ(idle_waits, 0);
  for (std::size_t i = 5; i < starts.size(); ++i) ASSERT_GE(starts[i] - starts[i - 5], 50);
}

INSTANTIATE_TEST_SUITE_P(seeded, random_use, testing::Range(0U, 20U));

}  // namespace
