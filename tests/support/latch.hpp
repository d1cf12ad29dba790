#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

/// As `std::latch`, which loses wake-ups in GCC 12 on Windows.
class latch {
 public:
  explicit latch(std::ptrdiff_t expected) noexcept : left_(expected) {}

  void count_down() {
    const std::scoped_lock lock{mutex_};
    if (--left_ == 0) opened_.notify_all();
  }

  void wait() {
    std::unique_lock lock{mutex_};
    opened_.wait(lock, [&] { return left_ <= 0; });
  }

  void arrive_and_wait() {
    count_down();
    wait();
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  std::ptrdiff_t left_;
};
