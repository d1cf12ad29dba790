#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <weir/failure.hpp>

#include "batch/destinations.hpp"
#include "input/item.hpp"
#include "output/outcome.hpp"
#include "state/stored_outcome.hpp"
#include "step.hpp"

namespace cli {

/// All that a batch knows of one item, from when it is read until it is printed.
struct item_context {
  /// Replaces what the last attempt left.
  void begin_attempt();
  void end_attempt(const weir::result<void>& made);

  /// Sets the outcome of an item that the queue has given up on.
  void conclude(const weir::failure& failed);

  /// False for an item that a halt or an interrupt left untried. Nothing is said of those.
  [[nodiscard]] bool has_outcome() const noexcept {
    return ended.status != ending::interrupted || ended.last.number != 0;
  }

  item input;
  std::string key{};  // For `--per`.
  std::vector<claimed_destination> destinations{};
  std::unique_ptr<action> prepared{};
  outcome ended{};
  std::chrono::steady_clock::time_point attempt_began{};

  // With `--state`.
  bool ran_here = true;  // False for a repeat, and for what an earlier run or another worker has ended.
  bool has_send_mark = false;
  bool is_printed = false;
  std::optional<unprinted_output> waiting{};  // Set while its output is, or may be, waiting in the state.
};

}  // namespace cli
