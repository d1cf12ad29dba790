#pragma once

#include <chrono>
#include <cstdint>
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

  /// Goes on to the page after the one that has succeeded.
  void turn_page();

  /// Sets the outcome of an item that the queue has given up on.
  void conclude(const weir::failure& failed);

  /// False for an item that a halt or an interrupt left untried. Nothing is said of those.
  [[nodiscard]] bool has_outcome() const noexcept {
    return ended.status != ending::interrupted || ended.last.number != 0 || !held_pages.empty();
  }

  item input;
  std::string key{};  // Its host, or its value of `--per`.
  std::int64_t cost = 1;
  std::vector<claimed_destination> destinations{};

  std::unique_ptr<action> prepared{};
  outcome ended{};
  std::chrono::steady_clock::time_point attempt_began{};
  bool is_in_task = false;
  bool is_expected_in_group = false;

  std::int64_t page = 0;  // How many pages are behind it.
  spool held_pages{};     // What is to be printed for those, while its turn has not come.

  // With `--state`.
  bool ran_here = true;  // False for a repeat, and for what an earlier run or another worker has ended.
  std::optional<std::string>
      repeat_of{};  // The first such item's id, for a repeat that has a row of its own.
  bool has_send_mark = false;
  bool is_printed = false;
  std::optional<unprinted_output> waiting{};  // Set while its output is, or may be, waiting in the state.
};

/// What weir's own lines call an item's key.
inline std::string shown_key(const step& work, const item_context& context) {
  return shortened(work.masked(context.input, context.key));
}

}  // namespace cli
