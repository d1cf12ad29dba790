#pragma once

#include <exception>
#include <functional>
#include <optional>

#include <asio/awaitable.hpp>

#include "exit_code.hpp"
#include "output/printer.hpp"
#include "system/signals.hpp"

namespace cli {

/// Ends a run before its input does, and remembers why.
class control {
 public:
  /// `cancel` stops the running items.
  control(printer& to, std::function<void()> start_nothing_more, std::function<void()> cancel);

  /// Running items finish.
  void wind_down();
  /// Running items are stopped.
  void stop();

  /// If this is the first fatal error, prints it and takes its exit code.
  void note_fatal(const std::exception& cause);

  /// `note_fatal` and `stop`, for when the running items' results could not be kept.
  void give_up(const std::exception& cause);

  /// The first Ctrl-C winds down. A second one, SIGTERM or SIGHUP stops.
  asio::awaitable<void> handle_signals(signals& received);

  [[nodiscard]] bool is_winding_down() const noexcept { return is_winding_down_; }
  [[nodiscard]] bool has_met_fatal_error() const noexcept { return fatal_.has_value(); }
  [[nodiscard]] std::optional<exit_code> code() const noexcept {
    return interruption_ ? interruption_ : fatal_;
  }

 private:
  printer* to_;
  std::function<void()> start_nothing_more_;
  std::function<void()> cancel_;
  bool is_winding_down_ = false;
  std::optional<exit_code> fatal_;
  std::optional<exit_code> interruption_;
};

}  // namespace cli
