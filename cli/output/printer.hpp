#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <asio/awaitable.hpp>
#include <asio/thread_pool.hpp>

#include "exit_code.hpp"
#include "output/console.hpp"

namespace cli {

/// Gives the console a thread, so that a slow reader holds up no timer or signal. Used from the event loop's
/// thread. What is asked for while it writes is written together afterwards, in order.
class printer {
 public:
  using writing = std::function<void(console&)>;

  explicit printer(asio::any_io_executor loop) : loop_(std::move(loop)) {}

  /// Completes once it has been written. False if output was lost.
  asio::awaitable<bool> print(writing write);

  void print_later(writing write);
  void say(std::string message);

  /// Called once, when output is lost.
  std::function<void(const fatal_error&)> on_lost;

 private:
  struct request {
    writing write;
    std::function<void(bool)> then;
  };

  void submit(request next);
  void start_batch();
  void write_batch() noexcept;
  void finish_batch();

  asio::any_io_executor loop_;
  std::vector<request> waiting_;
  bool is_busy_ = false;
  bool has_lost_output_ = false;

  // The thread's, between `start_batch` and `finish_batch`.
  console console_;
  std::vector<request> batch_;
  std::optional<fatal_error> loss_;

  std::optional<asio::thread_pool> thread_;  // Made on first use, so that the guardian can fork first.
};

}  // namespace cli
