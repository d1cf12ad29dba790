#pragma once

#include <atomic>

namespace weir::detail {

/// Spins briefly before it sleeps, since the queue holds its lock for a few dozen nanoseconds. `std::mutex`
/// takes a tenth of a task's instructions when free, and sleeps at once when contended.
class spin_mutex {
 public:
  void lock() noexcept {
    if (!try_lock()) lock_contended();
  }

  void unlock() noexcept {
    if (state_.exchange(free, std::memory_order_release) == has_sleepers) state_.notify_one();
  }

 private:
  enum : int { free, held, has_sleepers };
  static constexpr int longest_spin = 512;

  bool try_lock() noexcept {
    int expected = free;
    return state_.compare_exchange_strong(expected, held, std::memory_order_acquire,
                                          std::memory_order_relaxed);
  }

  [[gnu::noinline]] void lock_contended() noexcept {
    // Backing off lets the holder lock several times while the queue is in its cache.
    for (int spin = 16; spin <= longest_spin; spin *= 2) {
      for (int i = 0; i < spin; ++i) relax();
      if (state_.load(std::memory_order_relaxed) == free && try_lock()) return;
    }
    while (state_.exchange(has_sleepers, std::memory_order_acquire) != free) state_.wait(has_sleepers);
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
