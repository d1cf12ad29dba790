#pragma once

#include <chrono>
#include <cstdint>

#include <weir/task_queue.hpp>

#include "system/wakeup.hpp"

namespace cli {

/// Starts the first requests a moment apart, so that a quota in the first reply can still hold back the rest.
/// The gaps shrink, so slow replies cost little: 5 slots are open after 0.13 s, and 1,000 after 0.65 s.
class slow_start {
 public:
  explicit slow_start(const asio::any_io_executor& loop) : changed_(loop) {}

  /// Lowers the queue's limit at once, and raises it to `limit` step by step.
  asio::awaitable<void> open(weir::task_queue& queue, int limit) {
    queue.set_limit(1);
    return raise(queue, limit);
  }

  void note_request() { reach(stage::requested); }
  void note_reply() { reach(stage::replied); }

 private:
  enum class stage : std::uint8_t { idle, requested, replied };

  void reach(stage next) {
    if (stage_ >= next) return;
    stage_ = next;
    changed_.notify();
  }

  asio::awaitable<void> raise(weir::task_queue& queue, int limit) {
    constexpr std::chrono::microseconds scale = std::chrono::milliseconds{100};
    while (stage_ == stage::idle) co_await changed_.wait();
    clock::time_point next = clock::now();
    for (int slots = 2; slots < limit && stage_ != stage::replied; ++slots) {
      co_await changed_.wait(next += scale / slots);
      queue.set_limit(slots);
    }
    if (stage_ != stage::replied) co_await changed_.wait(next + (scale / limit));
    queue.set_limit(limit);
  }

  stage stage_ = stage::idle;
  wakeup changed_;
};

}  // namespace cli
