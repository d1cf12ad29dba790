#pragma once

#include <asio/awaitable.hpp>
#include <asio/posix/stream_descriptor.hpp>

#include "exit_code.hpp"

namespace cli {

/// Receives SIGINT, SIGTERM and SIGHUP. It installs no handler, since a child could run that before its exec.
/// A signal that weir's parent ignored, as `nohup` does, stays ignored. Must be made before any other thread.
class signals {
 public:
  explicit signals(const asio::any_io_executor& loop);

  /// Waits for a signal, and gives the exit code that stands for it.
  asio::awaitable<exit_code> next();

 private:
  asio::posix::stream_descriptor pending_;
};

}  // namespace cli
