#pragma once

#include <asio/awaitable.hpp>
#include <asio/posix/stream_descriptor.hpp>

#include "exit_code.hpp"

namespace cli {

/// Receives SIGINT and SIGTERM without a handler, which a child could run before its exec. Must be made
/// before any other thread.
class signals {
 public:
  explicit signals(const asio::any_io_executor& loop);

  /// `interrupted` or `terminated`.
  asio::awaitable<exit_code> next();

 private:
  asio::posix::stream_descriptor pending_;
};

}  // namespace cli
