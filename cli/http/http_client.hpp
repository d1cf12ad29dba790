#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include <asio/any_io_executor.hpp>
#include <asio/awaitable.hpp>

#include "http/curl_thread.hpp"

namespace cli {

/// Makes requests for coroutines on one event loop. Its thread starts with the first.
class http_client {
 public:
  /// `settings` outlives it. `on_notice` is called on the loop.
  http_client(const request_settings& settings, time_limits limits, int jobs, asio::any_io_executor loop,
              std::function<void(std::string)> on_notice);

  /// Completes on the loop once the transfer has ended, which it does promptly after a stop. The
  /// arguments outlive the wait.
  [[nodiscard]] asio::awaitable<void> run(transfer& work, const std::stop_token& stop);

  [[nodiscard]] std::uint64_t bytes_moved() const noexcept { return thread_ ? thread_->bytes_moved() : 0; }

 private:
  void start_thread();

  const request_settings& settings_;
  time_limits limits_;
  int jobs_;
  asio::any_io_executor loop_;
  std::function<void(std::string)> on_notice_;
  std::optional<curl_thread> thread_;
};

}  // namespace cli
