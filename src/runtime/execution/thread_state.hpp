#pragma once

#include <atomic>
#include <chrono>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include <weir/detail/asio.hpp>

#include "runtime/execution/time_slice.hpp"

namespace weir::detail::inline WEIR_ABI {

class context_pin;
class serializer;
class thread_pool;
struct runner;

/// What the calling thread is in the middle of. User code stands between our own frames, so these cannot be
/// passed as arguments.
struct thread_state {
  /// Whose task is running here, where that is known.
  runner* active_runner = nullptr;
  serializer* held_serializer = nullptr;
  /// The pool that owns this thread, unless the thread is marked as busy.
  thread_pool* idle_in_pool = nullptr;
  const context_pin* innermost_pin = nullptr;
  int nested_completions = 0;
  time_slice slice;
};

inline constinit thread_local thread_state current_thread;

/// False where the system does not say.
inline bool is_only_thread_of_process() noexcept {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded != 0;
#else
  return false;
#endif
}

/// How long a blocked thread waits for a sign that some other thread runs an execution context.
inline constexpr std::chrono::seconds probe_timeout{2};

/// Learns whether more than one thread runs an execution context, which Asio cannot be asked.
class thread_census {
 public:
  void count_this_thread() noexcept {
    if (has_several_.load(std::memory_order_relaxed)) return;
    const thread_state* first = first_.load(std::memory_order_relaxed);
    if (first == nullptr && first_.compare_exchange_strong(first, &current_thread)) return;
    if (first != &current_thread) has_several_ = true;
  }

  [[nodiscard]] bool has_several() const noexcept { return has_several_.load(); }
  [[nodiscard]] bool has_another() const noexcept {
    const thread_state* first = first_.load();
    return has_several() || (first != nullptr && first != &current_thread);
  }

 private:
  std::atomic<const thread_state*> first_{nullptr};
  std::atomic<bool> has_several_{false};
};

}  // namespace weir::detail::inline WEIR_ABI
