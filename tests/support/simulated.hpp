#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/asio.hpp"

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// "ok", or the name of the failure's code.
template <class T>
std::string outcome(const weir::result<T>& result) {
  if (result) return "ok";
  const std::vector<std::string> names{"task_failed", "invalid_task",   "closed",
                                       "queue_full",  "cancelled",      "timed_out",
                                       "throttled",   "would_deadlock", "unavailable"};
  return names.at(static_cast<std::size_t>(result.error().code().value() - 1));
}

template <class T>
std::string outcome(weir::job<T>& job) {
  return job.ready() ? outcome(job.wait(weir::blocking)) : "not ready";
}

template <class T>
std::vector<std::string> outcomes(std::vector<T>& all) {
  std::vector<std::string> names;
  names.reserve(all.size());
  for (T& each : all) names.push_back(outcome(each));
  return names;
}

/// The code of the `weir::error` that `action` throws.
inline std::error_code code_thrown_by(const std::function<void()>& action) {
  try {
    action();
  } catch (const weir::error& thrown) {
    return thrown.code();
  }
  return {};
}

/// An io_context on virtual time, and tasks that record their calls. Times are in milliseconds.
class simulated : public testing::Test {
 protected:
  using step = asio::awaitable<weir::result<void>>;
  using task = std::function<step()>;
  using jobs = std::vector<weir::job<void>>;

  [[nodiscard]] std::int64_t now() const {
    return std::chrono::duration_cast<std::chrono::milliseconds>(time.elapsed()).count();
  }

  /// Takes `length`, and ends with the attempt's entry of `failures`, or succeeds once they are used up.
  task work(const std::string& name, int length, const std::vector<weir::failure>& failures = {}) {
    return [this, name, length, failures, attempt = std::size_t{0}]() mutable {
      const bool fails = attempt < failures.size();
      return perform(name, length, fails ? weir::result<void>{failures[attempt++]} : weir::result<void>{},
                     true);
    };
  }

  /// Ignores a stop, and then ends with `result`.
  task stubborn(const std::string& name, int length, const weir::result<void>& result = {}) {
    return [this, name, length, result] { return perform(name, length, result, false); };
  }

  /// Adds tasks named A, B, C and so on.
  jobs add_all(weir::task_queue& queue, int count, int length) {
    jobs added;
    for (int i = 0; i < count; ++i) added.push_back(queue.add(work({static_cast<char>('A' + i)}, length)));
    return added;
  }

  void at(int when, std::function<void()> action) {
    spawn([this, when, action = std::move(action)]() -> asio::awaitable<void> {
      co_await weir::sleep(std::chrono::milliseconds{when - now()});
      action();
    });
  }

  void spawn(std::function<asio::awaitable<void>()> body) {
    asio::co_spawn(io, std::move(body), [](const std::exception_ptr& failed) {
      if (failed) std::rethrow_exception(failed);
    });
  }

  /// Runs `body`, and all else, to the end.
  void run(const std::function<asio::awaitable<void>()>& body) {
    bool ended = false;
    spawn([&]() -> asio::awaitable<void> {
      co_await body();
      ended = true;
    });
    time.run();
    EXPECT_TRUE(ended);
  }

  std::vector<std::string> calls;  // Such as "A@10".
  std::vector<std::int64_t> starts;
  int active = 0;
  int peak = 0;
  asio::io_context io;
  weir::virtual_time time{io};

 private:
  step perform(std::string name, int length, weir::result<void> result, bool heeds_stop) {
    calls.push_back(name + "@" + std::to_string(now()));
    starts.push_back(now());
    peak = std::max(peak, ++active);
    const std::shared_ptr<void> leave{nullptr, [this](void* /*none*/) { --active; }};
    if (!heeds_stop) co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation{});
    if (length > 0) co_await weir::sleep(std::chrono::milliseconds{length});
    co_return result;
  }
};
