#pragma once

#include <chrono>
#include <memory>

#include <weir/detail/asio.hpp>

#include WEIR_ASIO_HEADER(io_context.hpp)

namespace weir::detail::inline WEIR_ABI {
class context;
}

namespace weir::inline WEIR_ABI {

/// While this lives, weir's timers on an `io_context` follow a simulated clock: rates, back-off, timeouts,
/// throttles and `weir::sleep`. Asio's own timers stay real.
class virtual_time {
 public:
  /// Throws `std::logic_error` if `io` already has one.
  explicit virtual_time(asio::io_context& io);
  virtual_time(const virtual_time&) = delete;
  virtual_time& operator=(const virtual_time&) = delete;
  ~virtual_time();

  /// Like `io.run()`, but jumps to the next timer whenever nothing is ready. Can be repeated.
  void run();

  /// Simulated time since construction.
  [[nodiscard]] std::chrono::nanoseconds elapsed() const noexcept;

 private:
  asio::io_context* io_;
  std::shared_ptr<detail::context> context_;
  std::chrono::nanoseconds start_;
};

}  // namespace weir::inline WEIR_ABI
