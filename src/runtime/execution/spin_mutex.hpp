#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace weir::detail {

/// Spins briefly before it sleeps, since the queue holds its lock for a few dozen nanoseconds. `std::mutex`
/// takes a tenth of a task's instructions when free, and sleeps at once when contended.
///
/// It does not sleep in `std::atomic::wait`, which loses wake-ups in GCC 12 on systems without a futex.
class spin_mutex {
 public:
  spin_mutex() = default;
  spin_mutex(const spin_mutex&) = delete;
  spin_mutex& operator=(const spin_mutex&) = delete;
  ~spin_mutex() { const std::scoped_lock after_the_last_waker{sleep_mutex_}; }

  void lock() noexcept {
    if (!try_lock()) lock_contended();
  }

  void unlock() noexcept {
    int expected = held;
    if (!state_.compare_exchange_strong(expected, free, std::memory_order_release)) unlock_and_wake();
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
    std::unique_lock sleeping{sleep_mutex_};
    freed_.wait(sleeping, [&] { return state_.exchange(has_sleepers, std::memory_order_acquire) == free; });
  }

  [[gnu::noinline]] void unlock_and_wake() noexcept {
    const std::scoped_lock lock{sleep_mutex_};
    state_.store(free, std::memory_order_release);
    freed_.notify_one();
  }

  static void relax() noexcept {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#else
    std::atomic_signal_fence(std::memory_order_seq_cst);
#endif
  }

  std::atomic<int> state_{free};
  std::mutex sleep_mutex_;
  std::condition_variable freed_;
};

}  // namespace weir::detail
