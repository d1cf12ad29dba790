#pragma once

#include <optional>
#include <stop_token>

#include <asio/any_io_executor.hpp>
#include <asio/awaitable.hpp>

#include "http/curl_thread.hpp"

namespace cli {

/// Makes requests for coroutines on one event loop. Its thread starts with the first.
class http_client {
 public:
  /// `settings` outlives it.
  http_client(const request_settings& settings, asio::any_io_executor loop, int jobs);

  /// Completes on the loop once the transfer has ended, which it does promptly after a stop. The
  /// arguments outlive the wait.
  [[nodiscard]] asio::awaitable<void> run(transfer& work, const std::stop_token& stop);

 private:
  const request_settings& settings_;
  asio::any_io_executor loop_;
  int jobs_;
  std::optional<curl_thread> thread_;
};

}  // namespace cli
