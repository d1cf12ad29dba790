#include "core/wait_queue.hpp"

#include <map>
#include <random>
#include <vector>

#include <gtest/gtest.h>

namespace {

// With enough ranks and removals that emptied ranks are swept, joined again, and passed over at the front.
TEST(wait_queue, keeps_its_order_through_removals_from_anywhere) {
  using weir::detail::entry;
  std::mt19937 random{1};
  std::vector<entry> entries(600);
  std::map<weir::detail::turn, entry*> expected;
  weir::detail::wait_queue waiting;
  for (int step = 0; step < 50'000; ++step) {
    entry& chosen =
        step % 8 == 0 && !expected.empty() ? *waiting.front() : entries[random() % entries.size()];
    if (weir::detail::list<entry>::is_linked(chosen)) {
      waiting.remove(chosen);
      expected.erase(turn_of(chosen));
    } else {
      chosen.priority = std::uniform_int_distribution{-300, 300}(random);
      chosen.order = step;
      waiting.push_back(chosen);
      expected.emplace(turn_of(chosen), &chosen);
    }
    ASSERT_EQ(waiting.front(), expected.empty() ? nullptr : expected.begin()->second) << "at step " << step;
  }
  for (const auto& [turn, next] : expected) {
    ASSERT_EQ(waiting.front(), next);
    waiting.remove(*next);
  }
  EXPECT_EQ(waiting.front(), nullptr);
}

}  // namespace
