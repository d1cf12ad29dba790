#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <future>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <weir/redis.hpp>
#include <weir/sqlite.hpp>

#include "support/asio.hpp"
#include "support/redis_server.hpp"

namespace weir {
inline void PrintTo(const store_counts& counts, std::ostream* out) {
  *out << counts.pending << " pending, " << counts.running << " running, " << counts.succeeded
       << " succeeded, " << counts.failed << " failed";
}
}  // namespace weir

namespace durable {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using weir::blocking;
using weir::errc;
using weir::item_state;
using weir::store_counts;
namespace fs = std::filesystem;

using ending = std::future<weir::result<weir::outcome>>;

/// Waits for what has no event of its own, such as the end of a lease.
[[nodiscard]] inline bool eventually(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(2ms);
  }
  return true;
}

/// The message of the `weir::error` with `code` that `action` throws.
inline std::string message_of(errc code, const std::function<void()>& action) {
  try {
    action();
  } catch (const weir::error& thrown) {
    return thrown.code() == code ? thrown.what() : "another code";
  }
  return "nothing was thrown";
}

inline std::string contents_of(const fs::path& file) {
  return (std::ostringstream{} << std::ifstream{file, std::ios::binary}.rdbuf()).str();
}

inline store_counts counts_of(const weir::store& items) { return items.counts(blocking).value(); }

inline weir::record record_of(const weir::store& items, const std::string& id) {
  return items.find(id, blocking).value().value();
}

inline std::vector<std::string> ids_in(const weir::store& items, std::optional<item_state> state = {}) {
  std::vector<std::string> ids;
  std::optional<std::int64_t> cursor;
  do {
    const weir::page next = items.list({.state = state, .after = cursor}, blocking).value();
    for (const weir::record& each : next.records) ids.push_back(each.id);
    cursor = next.cursor;
  } while (cursor);
  return ids;
}

/// "0", "1" and so on.
inline std::vector<std::string> numbered(int count) {
  std::vector<std::string> ids(static_cast<std::size_t>(count));
  std::ranges::generate(ids, [next = 0]() mutable { return std::to_string(next++); });
  return ids;
}

inline void add_all(weir::durable_queue& work, const std::vector<std::string>& ids) {
  std::future<void> last;
  for (const std::string& id : ids) last = work.add(id, id, asio::use_future);
  last.get();
}

/// What has happened, noted from any thread.
class journal {
 public:
  void note(std::string_view event) {
    const std::scoped_lock lock{mutex_};
    events_.emplace_back(event);
  }

  [[nodiscard]] std::vector<std::string> events() const {
    const std::scoped_lock lock{mutex_};
    return events_;
  }

  /// Waits for `times` events that contain `part`.
  [[nodiscard]] bool sees(const std::string& part, int times = 1) const {
    const auto matches = [&](const std::string& event) { return event.find(part) != std::string::npos; };
    return eventually([&] { return std::ranges::count_if(events(), matches) >= times; });
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> events_;
};

/// worker.cpp, appending to `output`.
class worker_process {
 public:
  worker_process(const fs::path& output, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), WORKER_PROGRAM);
    std::vector<char*> words(arguments.size() + 1);
    std::ranges::transform(arguments, words.begin(), [](std::string& each) { return each.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_APPEND,
                                     0600);
    EXPECT_EQ(posix_spawn(&pid_, WORKER_PROGRAM, &actions, nullptr, words.data(), environ), 0);
    posix_spawn_file_actions_destroy(&actions);
  }
  worker_process(const worker_process&) = delete;
  worker_process& operator=(const worker_process&) = delete;
  ~worker_process() { kill(); }

  void signal(int number) const {
    if (pid_ > 0) ::kill(pid_, number);
  }

  /// Gives its status, as `waitpid` does.
  int wait() {
    if (pid_ > 0) waitpid(std::exchange(pid_, 0), &status_, 0);
    return status_;
  }

  int kill() {
    signal(SIGKILL);
    return wait();
  }

 private:
  pid_t pid_ = 0;
  int status_ = -1;
};

/// A place for a store, and tasks that note their calls.
class with_store : public testing::Test {
 protected:
  with_store() {
    std::string pattern = fs::temp_directory_path() / "weir-store-XXXXXX";
    folder = mkdtemp(pattern.data());
    file = folder / "state";
  }
  ~with_store() override { fs::remove_all(folder); }

  [[nodiscard]] std::string place() const { return server ? server->url() : file.string(); }

  weir::store open(bool read_only = false) {
    if (!server) return weir::sqlite_store(file, {.read_only = read_only});
    const auto on_notice = [this](std::string_view text) { notices.note(text); };
    return weir::redis_store(server->url(), {lease, give_up_after, on_notice, read_only});
  }

  worker_process start_worker(int limit, std::vector<std::string> ids = {}) const {
    ids.insert(ids.begin(), {place(), std::to_string(limit)});
    return {folder / "output", std::move(ids)};
  }

  [[nodiscard]] bool worker_prints(const std::string& line) const {
    return eventually([&] { return contents_of(folder / "output").find(line + '\n') != std::string::npos; });
  }

  /// Fails if the payload begins with "bad", and waits for `release` or a stop if it begins with "slow".
  weir::result<std::string> perform(const std::string& payload, const std::stop_token& stop) {
    calls.note(payload);
    if (payload.starts_with("bad")) return weir::fail(payload + " went wrong");
    if (payload.starts_with("slow")) {
      EXPECT_TRUE(eventually([&] { return release || stop.stop_requested(); }));
      if (stop.stop_requested()) return weir::fail("stopped");
    }
    return payload + " done";
  }

  ending run(weir::durable_queue& work, const std::string& id, const weir::task_options& options = {}) {
    const auto task = [this, id](const std::stop_token& stop) { return perform(id, stop); };
    return work.run(id, id, task, options, asio::use_future);
  }

  const std::function<weir::result<std::string>(const std::string&, const std::stop_token&)> handler =
      std::bind_front(&with_store::perform, this);
  journal calls;
  journal notices;
  std::atomic<bool> release = false;

  fs::path folder;
  fs::path file;
  std::optional<weir::test::redis_server> server;
  std::chrono::milliseconds lease = 15s;
  std::chrono::milliseconds give_up_after = 60s;
};

/// What must hold of every store.
class any_store : public with_store, public testing::WithParamInterface<std::string> {
 protected:
  any_store() {
    if (GetParam() == "redis") server.emplace();
  }
};

}  // namespace durable
