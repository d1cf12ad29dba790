// The limit in a file, and what both kinds of shared limit make of costs, quotas and outages.

#include <fcntl.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <weir/local_limit.hpp>

#include "shared/sharing.hpp"

namespace {

class local_limits : public shared_test {
 protected:
  ~local_limits() override { std::filesystem::remove(path); }

  weir::queue_options in_file(weir::queue_options options) {
    options.shared = weir::local_limit(path);
    return options;
  }

  [[nodiscard]] std::string contents() const {
    std::ostringstream bytes;
    bytes << std::ifstream{path}.rdbuf();
    return bytes.str();
  }

  void overwrite(std::streamoff offset, std::string_view bytes) const {
    std::fstream{path}.seekp(offset) << bytes;
  }

  /// Expects that the shared limit keeps a task of key "held" waiting, while one of another key runs.
  static void expect_held(weir::task_queue& queue, int cost = 1) {
    auto held = queue.add([] {}, {.key = "held", .cost = cost});
    queue.add([] {}, {.key = "other"}).get();
    held.cancel();
    EXPECT_EQ(outcome(held.wait(weir::blocking)), "cancelled");
  }

  std::filesystem::path path = testing::TempDir() + "weir-limit-" + std::to_string(getpid());
};

TEST_F(local_limits, three_processes_keep_one_limit_and_rate_through_a_kill) {
  const weir::queue_options options = in_file({.limit = 3, .rates = {{5, 200ms}}});
  process doomed{[&] {
    weir::task_queue queue{options};
    const weir::permit all = hold(queue, {.weight = 3});
    seen.stage = 1;
    pause();
  }};
  eventually([&] { return seen.stage == 1; });
  std::deque<process> workers;
  for (int i = 0; i < 3; ++i) {
    workers.emplace_back([&] {
      weir::task_queue queue{options};
      for (int task = 0; task < 10; ++task) queue.add([&] { seen.work(1, 5ms); }).detach();
      ++seen.stage;
    });
  }
  eventually([&] { return seen.stage == 4; });
  EXPECT_EQ(seen.calls, 0);
  doomed.kill();
  for (process& each : workers) EXPECT_TRUE(each.succeeds());
  EXPECT_EQ(seen.calls, 30);
  EXPECT_LE(seen.peak, 3);
  // The margin is for a thread that loses its core between the call and its first line.
  EXPECT_GE(seen.shortest_gap(10), 300ms);
}

TEST_F(local_limits, a_frozen_member_loses_its_place_in_line) {
  const weir::queue_options options = in_file({.limit = 1});
  process frozen{[&] {
    eventually([&] { return seen.stage == 1; });
    weir::task_queue queue{options};
    queue.add([] {}).detach();
    seen.stage = 2;
  }};
  weir::task_queue queue{options};
  weir::permit slot = hold(queue);
  seen.stage = 1;
  eventually([&] { return seen.stage == 2; });
  std::this_thread::sleep_for(60ms);
  // Holding the file's lock meanwhile, so that it is not frozen while it does.
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  ASSERT_EQ(lockf(file, F_LOCK, 1), 0);
  frozen.freeze();
  close(file);
  slot.release();
  queue.add([] {}).get();
  frozen.thaw();
  EXPECT_TRUE(frozen.succeeds());
}

TEST_F(local_limits, calls_outlive_their_queue_and_the_file_stays_small_and_private) {
  const weir::queue_options options = in_file({.limit = 1, .per_key_rates = {{1, 1h}}});
  weir::task_queue idle{options};
  {
    weir::task_queue busy{options};
    busy.add([] {}, {.key = "held"}).get();
    for (int i = 0; i < 2500; ++i) busy.add([] {}).get();
  }
  expect_held(idle);
  EXPECT_LT(std::filesystem::file_size(path), 600'000U);
  using enum std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path).permissions(), owner_read | owner_write);
}

TEST_F(local_limits, queues_that_disagree_are_told_both_limits_until_the_first_has_gone) {
  const auto join = [&] { const weir::task_queue second{in_file({.limit = 4, .cost_rates = {{9, 1s}}})}; };
  {
    const weir::task_queue first{in_file({.limit = 3})};
    EXPECT_THAT(join, testing::ThrowsMessage<std::invalid_argument>(
                          HasSubstr("(limit 3) than these (limit 4, cost rates 9 per 1 s)")));
  }
  EXPECT_NO_THROW(join());
}

TEST_F(local_limits, another_kind_of_file_or_a_newer_one_is_refused_untouched) {
  const auto expect_refused = [&](const char* why) {
    const std::string before = contents();
    EXPECT_THAT([&] { in_file({}); }, testing::ThrowsMessage<weir::error>(HasSubstr(why)));
    EXPECT_EQ(contents(), before);
  };
  weir::task_queue{in_file({})}.add([] {}).get();
  overwrite(16, "\2");
  expect_refused("newer weir");
  std::ofstream{path} << "7\n8\n";
  expect_refused("some other kind of file");
  EXPECT_EQ(code_thrown_by([&] { static_cast<void>(weir::local_limit(path.parent_path())); }),
            weir::errc::unavailable);
}

TEST_F(local_limits, a_journal_that_a_power_loss_tore_is_begun_afresh) {
  const weir::queue_options options = in_file({.rates = {{1, 1h}}});
  weir::task_queue{options}.add([] {}).get();
  overwrite(4200, "torn");
  EXPECT_EQ(weir::task_queue{options}.add([] { return 7; }).get(), 7);
}

TEST_F(local_limits, members_meet_again_after_the_file_is_removed) {
  const weir::queue_options options = in_file({.per_key_rates = {{1, 1h}}});
  weir::task_queue first{options};
  first.add([] {}, {.key = "held"}).get();
  first.add([] {}).get();
  std::filesystem::remove(path);
  first.add([] {}).get();
  weir::task_queue second{options};
  expect_held(second);
}

TEST_F(local_limits, costs_quotas_and_pauses_hold_across_members_of_either_kind) {
  const weir::queue_options limits{.limit = 4, .per_key_cost_rates = {{100, 1h}}};
  const std::vector<std::function<void(weir::task_queue&)>> ways_to_spend{
      [](weir::task_queue& queue) { hold(queue, {.key = "held"}).set_cost(60); },
      [](weir::task_queue& queue) { hold(queue, {.key = "held"}).report({.remaining = 0, .reset = 30min}); },
      [](weir::task_queue& queue) { queue.pause_for(1h, "held"); }};
  for (const auto& spend : ways_to_spend) {
    server.call({"FLUSHALL"});
    std::filesystem::remove(path);
    for (const weir::queue_options& options : {in_file(limits), sharing(limits)}) {
      weir::task_queue first{options};
      spend(first);
      first.add([] {}).get();  // Its grant comes after the limit has heard the rest.
      weir::task_queue second{options};
      expect_held(second, 50);
    }
  }
}

TEST_F(local_limits, a_refund_and_an_outage_reach_the_members_of_either_kind) {
  const weir::queue_options limits{.cost_rates = {{100, 1h}}};
  for (const weir::queue_options& options : {in_file(limits), sharing(limits)}) {
    weir::task_queue second{options};
    moment failed_at;
    {
      weir::task_queue first{options};
      weir::permit slot = hold(first, {.cost = 100});
      slot.set_cost(10);
      failed_at = real_time();
      slot.release(weir::outage("no route"));
    }
    EXPECT_GE(second.add([] { return real_time(); }, {.cost = 90}).get() - failed_at, 500ms);
  }
}

}  // namespace
