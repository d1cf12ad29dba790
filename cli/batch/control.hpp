#pragma once

#include <exception>
#include <functional>
#include <optional>

#include <asio/awaitable.hpp>

#include "exit_code.hpp"
#include "output/printer.hpp"
#include "system/signals.hpp"

namespace cli {

/// Why a run ends before its input does, and how firmly.
class control {
 public:
  /// `hold` starts nothing more, and `cancel` stops what runs.
  control(printer& to, std::function<void()> hold, std::function<void()> cancel);

  /// Running items finish.
  void wind_down();
  /// Running items are stopped.
  void stop();

  /// Says it, if it is the first, and makes it the exit code.
  void note_fatal(const std::exception& cause);

  /// `note_fatal`, and `stop`: what the running items do could not be kept.
  void give_up(const std::exception& cause);

  /// The first Ctrl-C winds down. A second, or SIGTERM, stops.
  asio::awaitable<void> answer(signals& received);

  [[nodiscard]] bool is_winding_down() const noexcept { return is_winding_down_; }
  [[nodiscard]] bool has_met_fatal_error() const noexcept { return fatal_.has_value(); }
  [[nodiscard]] std::optional<exit_code> code() const noexcept {
    return interruption_ ? interruption_ : fatal_;
  }

 private:
  printer* to_;
  std::function<void()> hold_;
  std::function<void()> cancel_;
  bool is_winding_down_ = false;
  std::optional<exit_code> fatal_;
  std::optional<exit_code> interruption_;
};

}  // namespace cli
