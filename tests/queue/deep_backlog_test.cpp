// Backlogs of tens of thousands of tasks.

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <thread>

#include "support/simulated.hpp"

namespace {

using deep_backlog = simulated;

constexpr int deep = 18'000;

void deepen(weir::task_queue& queue) {
  for (int id = 0; id < deep; ++id) queue.add([] {}).detach();
}

template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) self_check {
  explicit self_check(char fill) { bytes.fill(fill); }

  int operator()() const {
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(this) % Alignment == 0;
    return is_aligned && bytes.front() == bytes.back() ? bytes.front() : -1;
  }

  std::array<char, Size> bytes{};
};

TEST_F(deep_backlog, callables_of_any_size_and_alignment_stay_whole_and_their_jobs_outlive_the_queue) {
  std::vector<weir::job<int>> added;
  {
    weir::task_queue queue{io};
    deepen(queue);
    for (char fill = 0; fill < 100; ++fill) {
      added.push_back(queue.add(self_check<1, 1>{fill}));
      added.push_back(queue.add(self_check<48, 16>{fill}));
      added.push_back(queue.add(self_check<128, 128>{fill}));
      added.push_back(queue.add(self_check<1000, 8>{fill}));
    }
  }
  time.run();
  for (int index = 0; weir::job<int> & each : added) EXPECT_EQ(each.get(), index++ / 4);
}

TEST_F(deep_backlog, a_callable_that_throws_when_copied_leaves_the_queue_as_it_was) {
  struct refuses_copies {
    refuses_copies() = default;
    refuses_copies(const refuses_copies& /*other*/) { throw std::length_error("no copies"); }
    void operator()() const {}
  };
  weir::task_queue queue{io};
  deepen(queue);
  const std::size_t pending = queue.pending();
  const refuses_copies original;
  EXPECT_THROW(queue.add(original).detach(), std::length_error);
  EXPECT_EQ(queue.pending(), pending);
  time.run();
}

TEST(deep_backlog_on_threads, tasks_added_and_dropped_by_several_threads_all_run_and_are_destroyed) {
  const auto sum = std::make_shared<std::atomic<int>>(0);
  {
    weir::task_queue queue{{.paused = true}};
    const auto add_half = [&] {
      for (int id = 0; id < deep; ++id) queue.add([sum] { ++*sum; }).detach();
    };
    add_half();
    const std::jthread other{add_half};
    queue.resume();
    add_half();
  }
  EXPECT_EQ(*sum, 3 * deep);
  EXPECT_EQ(sum.use_count(), 1);
}

}  // namespace
