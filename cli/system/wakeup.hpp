#pragma once

#include <chrono>
#include <system_error>

#include <asio/awaitable.hpp>
#include <asio/redirect_error.hpp>
#include <asio/steady_timer.hpp>
#include <asio/use_awaitable.hpp>

namespace cli {

using clock = std::chrono::steady_clock;

/// A condition variable for one coroutine, on the event loop's thread. The waiter checks its condition in a
/// loop.
class wakeup {
 public:
  explicit wakeup(const asio::any_io_executor& loop) : timer_(loop) {}

  void notify() { timer_.cancel(); }

  asio::awaitable<void> wait(clock::time_point until = clock::time_point::max()) {
    timer_.expires_at(until);
    return timer_.async_wait(asio::redirect_error(asio::use_awaitable, ignored_));
  }

 private:
  asio::steady_timer timer_;
  std::error_code ignored_;
};

}  // namespace cli
