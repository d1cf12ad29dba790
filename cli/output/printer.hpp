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
  struct order {
    writing write;
    std::function<void(bool)> then;
  };

  void submit(order next);
  void hand_over();
  void write_in_hand() noexcept;
  void take_back();

  asio::any_io_executor loop_;
  std::vector<order> waiting_;
  bool is_busy_ = false;
  bool has_lost_output_ = false;

  // The thread's, between `hand_over` and `take_back`.
  console console_;
  std::vector<order> in_hand_;
  std::optional<fatal_error> loss_;

  std::optional<asio::thread_pool> thread_;  // Made at need, so that the guardian can fork first.
};

}  // namespace cli
