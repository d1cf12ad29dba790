// `map` goes from one input to the next in a single step while nothing watches the queue. An `on_event` makes
// it take every step, so a run must be the same with and without one.

#include <random>
#include <ranges>
#include <sstream>

#include "support/simulated.hpp"

namespace {

class steered_map : public simulated {
 public:
  steered_map(unsigned seed, bool has_events)
      : random_(seed), queue_(io, options_for(1 + roll(4), has_events)) {}

  /// All that a user could see of the run.
  std::string transcript() {
    for (int i = 0; i < 6; ++i) at(1 + roll(120), [this, choice = roll(12)] { steer(choice); });
    at(200, [this] { queue_.resume(); });
    const auto call = [this](int input, weir::attempt& now) { return perform(input, now); };
    run([&]() -> asio::awaitable<void> {
      for (const weir::result<int>& each : co_await queue_.map(std::views::iota(0, 150), call)) {
        seen_ << outcome(each) << ' ' << each.value_or(-1) << '\n';
      }
    });
    note_state();
    return seen_.str();
  }

 private:
  static weir::queue_options options_for(int limit, bool has_events) {
    weir::queue_options options{.limit = limit, .retry = {.retries = 1, .delay = 2ms}};
    if (has_events) options.on_event = [](const weir::event& /*ignored*/) {};
    return options;
  }

  int roll(int sides) { return static_cast<int>(random_() % static_cast<unsigned>(sides)); }

  asio::awaitable<weir::result<int>> perform(int input, const weir::attempt& call) {
    seen_ << input << " call " << call.number() << " in slot " << call.slot() << '\n';
    note_state();
    if (input % 3 != 0) co_await weir::sleep(std::chrono::milliseconds{1 + (input % 5)});
    if (input % 37 == 20) co_return weir::fail("no");
    co_return input;
  }

  void steer(int choice) {
    switch (choice) {
      case 0: return queue_.pause();
      case 1: return queue_.resume();
      case 2: return queue_.clear();
      case 3: return queue_.cancel();
      case 4: return queue_.pause_for(3ms);
      case 5:
      case 6: return queue_.set_limit(1 + roll(5));
      default: queue_.add(work("other", 4), {.priority = roll(3) - 1}).detach();
    }
  }

  void note_state() {
    const weir::queue_stats stats = queue_.stats();
    seen_ << "at " << now() << ": " << stats.running << ' ' << stats.pending << ' ' << stats.succeeded << ' '
          << stats.cancelled << ' ' << calls.size() << ", ids";
    for (const weir::running_task& each : queue_.running_tasks()) seen_ << ' ' << each.id;
    seen_ << '\n';
  }

  void TestBody() override {}

  std::mt19937 random_;
  weir::task_queue queue_;
  std::ostringstream seen_;
};

TEST(next_input, is_the_same_in_one_step_as_in_many) {
  for (unsigned seed = 1; seed <= 40; ++seed) {
    ASSERT_EQ(steered_map(seed, false).transcript(), steered_map(seed, true).transcript()) << "seed " << seed;
  }
}

}  // namespace
