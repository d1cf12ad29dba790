#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include <weir/detail/asio.hpp>
#include <weir/detail/units.hpp>

#include WEIR_ASIO_HEADER(steady_timer.hpp)

namespace weir::detail::inline WEIR_ABI {

inline instant real_now() noexcept { return std::chrono::steady_clock::now().time_since_epoch(); }

/// Changes every few milliseconds, and is much cheaper to read than `real_now`.
inline instant coarse_now() noexcept {
#ifdef CLOCK_MONOTONIC_COARSE
  timespec now;  // NOLINT(*-member-init)
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds{now.tv_sec} + ticks{now.tv_nsec};
#else
  return std::chrono::floor<std::chrono::milliseconds>(real_now());
#endif
}

/// The clock of one execution context, real or simulated. It never runs backwards. Thread-safe.
class context_clock {
 public:
  /// Orders simulated timers by time, then by when they were set.
  using timer_id = std::pair<instant, std::uint64_t>;

  [[nodiscard]] bool is_simulated() const noexcept { return is_simulated_.load(std::memory_order_acquire); }
  [[nodiscard]] instant now() const noexcept {
    return is_simulated() ? simulated_now_.load() : at(real_now());
  }

  /// This clock's reading at a real instant, while it is not simulated.
  [[nodiscard]] instant at(instant real) const noexcept { return after(real, lead_.load()); }

  /// Returns false if it is simulated already.
  bool begin_simulation();
  void end_simulation();

  /// Moves to the next simulated timer and posts all that are then due. Returns false if there is none.
  bool jump();

  timer_id schedule(instant due, const asio::any_io_executor& executor, std::function<void()> on_due);
  void unschedule(const timer_id& scheduled);

  /// Destroys the simulated timers without calling them.
  void shut_down();

 private:
  struct simulated_timer {
    asio::any_io_executor work;
    std::function<void()> on_due;
  };

  void fire_until(instant last);

  std::atomic<bool> is_simulated_{false};
  std::atomic<instant> simulated_now_{};
  std::atomic<ticks> lead_{};  // How far past simulations have put this clock ahead of the real one.

  std::mutex mutex_;  // Guards what follows.
  std::map<timer_id, simulated_timer> timers_;
  std::uint64_t scheduled_ = 0;
};

/// One timer on such a clock. It may fire early, or after `cancel`, so its owner checks the time. Not
/// thread-safe.
class timer {
 public:
  timer(context_clock& clock, asio::any_io_executor executor)
      : clock_(&clock), executor_(std::move(executor)) {}
  timer(const timer&) = delete;
  timer& operator=(const timer&) = delete;
  ~timer() = default;

  void set(instant due, std::function<void()> on_due);
  void cancel();

 private:
  context_clock* clock_;
  asio::any_io_executor executor_;
  std::optional<asio::steady_timer> real_;  // Made when first needed, since it starts Asio's reactor.
  std::optional<context_clock::timer_id> simulated_;
};

}  // namespace weir::detail::inline WEIR_ABI
