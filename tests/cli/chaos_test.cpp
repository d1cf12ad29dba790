// Workers on one Redis, under kill -9, SIGSTOP, cut connections and a restart of the server. Then the same
// on a hosted Redis, over TLS and at a distance, with a failover in place of the restart.
//
// The observer is the commands themselves. Each notes, by the kernel's clock, when it was forked and when it
// was about to end, and knows nothing of weir's own counts.

#include <spawn.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <optional>
#include <set>
#include <thread>

#include "cli/ordeal.hpp"
#include "cli/shell.hpp"
#include "support/redis_hosted.hpp"
#include "support/redis_server.hpp"

namespace {

constexpr int chaos_workers = 5;
constexpr int shared_jobs = 6;
constexpr int shared_rate = 80;
constexpr int chaos_lease_ms = 1500;
constexpr std::int64_t ticks_a_second = 100;  // Of /proc/uptime and /proc/PID/stat.

// Runs of slow items press on the limit, and runs of quick ones on the rate.
constexpr const char* observed_command =
    R"sh(read -ra stat < /proc/$$/stat; echo "start $PPID ${stat[21]} 0" >> seen
  (($1 / 150 % 3)) || sleep 0.1; read -r now _ < /proc/uptime; echo "span $PPID ${stat[21]} ${now/./}" >> seen; echo $1)sh";

std::int64_t uptime_ticks() {
  double seconds = 0;
  std::ifstream{"/proc/uptime"} >> seconds;
  return static_cast<std::int64_t>(seconds * ticks_a_second);
}

/// A frozen process is not live, and may wake between a grant and its fork.
struct freeze {
  pid_t worker;
  std::int64_t from;
  std::int64_t until;
};

struct sighting {
  std::int64_t most_at_once = 0;
  std::int64_t most_in_a_second = 0;
};

sighting observe(const std::string& log, const std::vector<freeze>& freezes) {
  std::vector<std::int64_t> starts;
  std::vector<std::pair<std::int64_t, int>> changes;
  std::istringstream lines{log};
  std::string kind;
  pid_t worker = 0;
  for (std::int64_t began = 0, ended = 0; lines >> kind >> worker >> began >> ended;) {
    const auto excuses = [&](const freeze& each) {
      return each.worker == worker && began >= each.from && began <= each.until + 5;
    };
    if (std::ranges::any_of(freezes, excuses)) continue;
    if (kind == "start") starts.push_back(began);
    if (kind == "span" && ended > began) changes.insert(changes.end(), {{began, +1}, {ended, -1}});
  }
  std::ranges::sort(starts);
  std::ranges::sort(changes);
  sighting seen;
  for (auto first = starts.begin(); first != starts.end(); ++first) {
    seen.most_in_a_second =
        std::max(seen.most_in_a_second, std::ranges::lower_bound(starts, *first + ticks_a_second) - first);
  }
  for (std::int64_t at_once = 0; const auto& [when, change] : changes) {
    seen.most_at_once = std::max(seen.most_at_once, at_once += change);
  }
  return seen;
}

class chaos : public shell {
 protected:
  void TearDown() override {
    for (pid_t& worker : workers) kill_worker(worker);
    shell::TearDown();
  }

  [[nodiscard]] std::string url() const { return hosted ? hosted->url() : plain->url(); }

  /// The URL, and the flags that go with it.
  [[nodiscard]] std::string state() const {
    if (!hosted) return "'" + url() + "'";
    const weir::redis_tls files = hosted->tls();
    return "'" + url() + "' --redis-cacert " + files.cacert + " --redis-cert " + files.cert +
           " --redis-key " + files.key;
  }

  weir::test::redis_server& server() { return hosted ? hosted->primary() : *plain; }

  pid_t start_worker() {
    std::string line = "cd '" + folder() + "' && exec '" WEIR_FOLDER "/weir' run -a items -j" +
                       std::to_string(shared_jobs) + " --rate " + std::to_string(shared_rate) +
                       "/s --lease " + std::to_string(chaos_lease_ms) + "ms --share '" + url() +
                       "' --state " + state() + " -- bash -c '" + observed_command +
                       "' _ {} >> printed 2>> said";
    std::string program = "bash";
    std::string flag = "-c";
    const std::array<char*, 4> arguments{program.data(), flag.data(), line.data(), nullptr};
    pid_t started = 0;
    EXPECT_EQ(posix_spawnp(&started, arguments[0], nullptr, nullptr, arguments.data(), environ), 0);
    return started;
  }

  static void kill_worker(pid_t& worker) {
    if (worker == 0) return;
    kill(worker, SIGKILL);
    waitpid(std::exchange(worker, 0), nullptr, 0);
  }

  /// A worker that starts while the server is away, or as its connection is cut, gives up at once, and is
  /// replaced.
  bool has_any_finished() {
    for (pid_t& worker : workers) {
      int status = 0;
      if (worker != 0 && waitpid(worker, &status, WNOHANG) == 0) continue;
      const bool has_exited = std::exchange(worker, 0) != 0;
      if (has_exited && status == 0) return true;
      EXPECT_TRUE(!has_exited || WEXITSTATUS(status) == 3) << status << contents("said");
      worker = start_worker();
    }
    return false;
  }

  void strike(int kind, pid_t& victim, std::mt19937& chance) {
    if (kind == 0) kill_worker(victim);
    if (kind == 1) {
      const std::int64_t from = uptime_ticks();
      kill(victim, SIGSTOP);
      std::this_thread::sleep_for(
          std::chrono::milliseconds{between(chance, chaos_lease_ms / 2, chaos_lease_ms * 3 / 2)});
      kill(victim, SIGCONT);
      freezes.push_back({victim, from, uptime_ticks()});
    }
    if (kind == 2) server().call({"CLIENT", "KILL", "TYPE", "normal"});
    if (kind == 3) server().call({"SCRIPT", "FLUSH"});
    if (kind == 4 && hosted && !std::exchange(has_failed_over, true)) hosted->fail_over();
    if (kind == 4 && plain) {
      plain->stop();
      std::this_thread::sleep_for(std::chrono::milliseconds{between(chance, 0, chaos_lease_ms * 3 / 2)});
      plain->start();
    }
  }

  /// Strikes until a worker has finished, and checks that nothing was lost.
  sighting endure() {
    std::mt19937 chance = seeded_chance();
    const int items = is_long_form() ? 10'000 : 450;
    EXPECT_EQ(run("seq " + std::to_string(items) + " > items"), 0);

    // One of each kind first, and a restart seldom. The one failover must not come too late.
    const std::array first_kinds = hosted ? std::array{0, 4, 1, 2, 3} : std::array{0, 1, 2, 3, 4};
    std::size_t strikes = 0;
    for (; !has_any_finished() && !HasFailure(); ++strikes) {
      std::this_thread::sleep_for(std::chrono::milliseconds{between(chance, 200, 2 * chaos_lease_ms)});
      const int kind =
          strikes < first_kinds.size() ? first_kinds.at(strikes) : between(chance, 0, 12) % 9 % 5;
      strike(kind, workers.at(static_cast<std::size_t>(between(chance, 0, chaos_workers - 1))), chance);
    }

    EXPECT_EQ(run("sort -nu printed | cmp - items && weir status " + state()), 0) << contents("said");
    EXPECT_EQ(out, std::to_string(items) + " succeeded, 0 failed, 0 running, 0 pending\n");
    const sighting seen = observe(contents("seen"), freezes);
    RecordProperty("strikes", std::to_string(strikes));
    RecordProperty("lines_printed", static_cast<int>(whole_lines(contents("printed")).size()));
    RecordProperty("most_at_once", std::to_string(seen.most_at_once));
    RecordProperty("most_in_a_second", std::to_string(seen.most_in_a_second));
    return seen;
  }

  // One or the other.
  std::optional<weir::test::redis_server> plain;
  std::optional<weir::test::hosted_redis> hosted;
  bool has_failed_over = false;
  std::array<pid_t, chaos_workers> workers{};
  std::vector<freeze> freezes;
};

TEST_F(chaos, no_item_is_lost_and_live_workers_keep_the_shared_limits) {
  plain.emplace();
  const sighting seen = endure();
  EXPECT_THAT(seen.most_at_once, testing::AllOf(testing::Gt(1), testing::Le(shared_jobs)));
  EXPECT_THAT(seen.most_in_a_second, testing::AllOf(testing::Gt(1), testing::Le(shared_rate)));
}

TEST_F(chaos, no_item_is_lost_over_tls_at_a_distance_through_a_failover) {
  hosted.emplace(std::chrono::milliseconds{10});
  const sighting seen = endure();
  EXPECT_TRUE(has_failed_over);
  EXPECT_THAT(contents("said"), HasSubstr("is back"));
  EXPECT_THAT(seen.most_at_once, testing::AllOf(testing::Gt(1), testing::Le(2 * shared_jobs)));
  EXPECT_THAT(seen.most_in_a_second, testing::AllOf(testing::Gt(1), testing::Le(2 * shared_rate)));
}

}  // namespace
