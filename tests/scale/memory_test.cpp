// Large runs, measured by the bytes and allocations that they use.

#include <malloc.h>

#include <cstdlib>
#include <new>
#include <random>
#include <ranges>

#include "support/simulated.hpp"

namespace {

std::int64_t allocations = 0;
std::int64_t failing_allocation = 0;

std::int64_t bytes_in_use() {
  const auto heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

constexpr int million = 1'000'000;
constexpr std::int64_t flat = 256 << 10;

using memory = simulated;

asio::awaitable<int> echo(int input) { co_return input; }

TEST_F(memory, a_waiting_task_takes_one_allocation_and_at_most_150_bytes) {
  weir::task_queue queue{io, {.paused = true}};
  const std::int64_t bytes_before = bytes_in_use();
  std::vector<weir::job<int>> added;
  added.reserve(million);
  const std::int64_t allocations_before = allocations;
  for (int id = 0; id < million; ++id) added.push_back(queue.add([id] { return echo(id); }));
  EXPECT_LT(allocations - allocations_before, million + 100);
  EXPECT_LE((bytes_in_use() - bytes_before) / million, 150);
  queue.clear();
}

TEST_F(memory, when_any_allocation_fails_add_throws_and_the_queue_is_unchanged) {
  const std::string long_text(100, 'k');
  std::uint64_t accepted = 0;
  for (int nth = 1; accepted == 0; ++nth) {
    weir::task_queue queue{io, {.per_key_limit = 1, .per_key_rates = {{10, 1s}}, .timeout = 1s}};
    const auto add = [&] {
      queue.add([] {}, {.priority = 1, .key = long_text, .cost = 2, .name = long_text}).detach();
    };
    failing_allocation = allocations + nth;
    try {
      add();
      accepted = 1;
      EXPECT_GT(nth, 3);
    } catch (const std::bad_alloc&) {
      EXPECT_EQ(queue.running() + queue.pending(), 0U) << nth;
    }
    failing_allocation = 0;
    add();
    time.run();
    EXPECT_EQ(queue.stats().succeeded, accepted + 1) << nth;
  }
}

TEST_F(memory, a_deep_backlog_gives_its_memory_back_while_the_queue_lives) {
  weir::task_queue queue{io};
  const std::int64_t before = bytes_in_use();
  for (int id = 0; id < 200'000; ++id) queue.add([id] { return id; }).detach();
  time.run();
  EXPECT_LT(bytes_in_use() - before, flat);
}

TEST_F(memory, a_deep_backlog_reuses_the_memory_between_jobs_that_are_kept) {
  weir::task_queue queue{io};
  std::vector<weir::job<int>> kept;
  const auto add_and_keep_a_few = [&] {
    for (int id = 0; id < 100'000; ++id) {
      weir::job<int> added = queue.add([id] { return id; });
      if (id % 200 == 0) kept.push_back(std::move(added));
    }
    time.run();
  };
  add_and_keep_a_few();
  const std::int64_t before = bytes_in_use();
  add_and_keep_a_few();
  add_and_keep_a_few();
  EXPECT_LT(bytes_in_use() - before, flat);
  for (int index = 0; weir::job<int> & each : kept) EXPECT_EQ(each.get(), index++ * 200 % 100'000);
}

TEST_F(memory, a_deep_backlog_allocates_for_hundreds_of_tasks_at_once) {
  weir::task_queue queue{io};
  for (int id = 0; id < 10'000; ++id) queue.add([id] { return id; }).detach();
  const std::int64_t before = allocations;
  for (int id = 0; id < 100'000; ++id) queue.add([id] { return id; }).detach();
  EXPECT_LT(allocations - before, 1000);
  time.run();
}

TEST_F(memory, a_map_allocates_nothing_for_each_input) {
  const std::int64_t before = allocations;
  run([&]() -> asio::awaitable<void> {
    const auto results = co_await weir::map_with_limit(std::views::iota(0, million), echo, 64);
    EXPECT_EQ(*results.back(), million - 1);
  });
  EXPECT_LT(allocations - before, million / 20);
}

TEST_F(memory, rounds_of_adding_and_waiting_for_idle_leave_nothing_behind) {
  weir::task_queue queue{io};
  int woken = 0;
  run([&]() -> asio::awaitable<void> {
    const std::int64_t before = bytes_in_use();
    for (int round = 0; round < 100'000; ++round) {
      queue.add([round] { return echo(round); }).detach();
      co_await queue.on_idle();
      ++woken;
    }
    EXPECT_LT(bytes_in_use() - before, flat);
  });
  EXPECT_EQ(woken, 100'000);
}

TEST_F(memory, ten_million_items_of_an_endless_stream_go_through_in_flat_memory) {
  weir::task_queue queue{io, 64};
  auto items = queue.stream(std::views::iota(0), std::identity{}, {.ordered = true});
  const std::int64_t before = bytes_in_use();
  std::int64_t most = 0;
  int read = 0;
  std::function<void(std::optional<weir::stream_item<int>>)> on_item = [&](auto next) {
    ASSERT_EQ(*next->result, read);
    if (++read % 100'000 == 0) most = std::max(most, bytes_in_use() - before);
    if (read < 10 * million) items.next(std::ref(on_item));
  };
  items.next(std::ref(on_item));
  time.run();
  EXPECT_EQ(read, 10 * million);
  EXPECT_LT(most, flat);
}

TEST_F(memory, idle_keys_and_old_calls_cost_nothing) {
  weir::task_queue queue{io, {.rates = {{100, 10ms}}, .per_key_limit = 1, .per_key_rates = {{1, 1s}}}};
  const std::int64_t before = bytes_in_use();
  for (int id = 0; id < 200'000; ++id) {
    queue.add([] { return weir::sleep(1ms); }, {.key = std::to_string(id)}).detach();
  }
  time.run();
  run([] { return weir::sleep(1s); });
  EXPECT_EQ(queue.stats().succeeded, 200'000U);
  EXPECT_LT(bytes_in_use() - before, flat);
}

// The benchmarks give the ratio of the costs. Here a quadratic one would take hours.
TEST_F(memory, a_huge_backlog_with_rising_priorities_and_random_cancels_keeps_its_order) {
  for (const int count : {million / 10, million}) {
    weir::task_queue queue{io, {.limit = 1, .paused = true}};
    std::vector<int> called;
    jobs added;
    for (int id = 0; id < count; ++id) {
      added.push_back(queue.add([&called, id] { called.push_back(id); }, {.priority = id / 4}));
    }
    std::shuffle(added.begin(), added.end(), std::mt19937{1});
    for (auto& each : added | std::views::take(count / 2)) each.cancel();
    queue.resume();
    time.run();
    EXPECT_EQ(std::ssize(called), count / 2);
    EXPECT_TRUE(std::ranges::is_sorted(called, {}, [](int id) { return std::pair{-(id / 4), id}; }));
  }
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  if (++allocations == failing_allocation) throw std::bad_alloc{};
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc{};
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
