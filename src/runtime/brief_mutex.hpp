#pragma once

#include <atomic>

namespace weir::detail {

/// A mutex for sections of a few dozen nanoseconds. Uncontended, `std::mutex` took a tenth of a task's
/// instructions; contended, it goes to sleep at once, for far longer than the holder needs.
class brief_mutex {
 public:
  void lock() noexcept {
    if (!try_lock()) wait_for_it();
  }

  void unlock() noexcept {
    if (state_.exchange(free, std::memory_order_release) == slept_on) state_.notify_one();
  }

 private:
  enum : int { free, held, slept_on };
  static constexpr int longest_spin = 512;

  bool try_lock() noexcept {
    int expected = free;
    return state_.compare_exchange_strong(expected, held, std::memory_order_acquire,
                                          std::memory_order_relaxed);
  }

  [[gnu::noinline]] void wait_for_it() noexcept {
    // Backing off lets the holder do several sections while the queue is in its cache.
    for (int spin = 16; spin <= longest_spin; spin *= 2) {
      for (int i = 0; i < spin; ++i) relax();
      if (state_.load(std::memory_order_relaxed) == free && try_lock()) return;
    }
    while (state_.exchange(slept_on, std::memory_order_acquire) != free) state_.wait(slept_on);
  }

  static void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#else
    std::atomic_signal_fence(std::memory_order_seq_cst);
#endif
  }

  std::atomic<int> state_{free};
};

}  // namespace weir::detail
