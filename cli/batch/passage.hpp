#pragma once

#include <memory>
#include <optional>
#include <string>

#include <weir/failure.hpp>

#include "input/item.hpp"
#include "output/outcome.hpp"
#include "state/stored_outcome.hpp"
#include "step.hpp"

namespace cli {

/// One item on its way from the input to the output.
struct passage {
  /// Replaces what the last attempt left.
  void begin_attempt();
  void end_attempt(const weir::result<void>& made);

  /// Takes the queue's last word on an item that did not succeed.
  void conclude(const weir::failure& failed);

  /// Whether the user is to hear of it. Not of one that a halt or an interrupt left untried.
  [[nodiscard]] bool has_outcome() const noexcept {
    return ended.status != ending::interrupted || ended.last.number != 0;
  }

  item input;
  std::string key{};  // For `--per`.
  std::unique_ptr<action> prepared{};
  outcome ended{};
  std::chrono::steady_clock::time_point attempt_began{};

  // With `--state`.
  bool ran_here = true;
  bool is_printed = false;
  std::optional<unprinted_output> kept{};
};

}  // namespace cli
