#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include <weir/store.hpp>

#include "input/item.hpp"
#include "state/stored_outcome.hpp"
#include "system/wakeup.hpp"

namespace cli {

/// Keeps output in the state while it waits for its turn under `-k`, and finds what a dead process left
/// there. Throws `weir::error` if the store fails, and `std::runtime_error` if it has lost another's output.
class output_keeper {
 public:
  /// `patience` is for a state that others share: one that leaves its output unprinted for so long is taken
  /// for dead.
  output_keeper(const weir::store& items, std::optional<clock::duration> patience);

  /// Stores whatever of the output will not fit in the record.
  asio::awaitable<unprinted_output> keep(const item& input, const outcome& ended);

  /// Loads the whole outcome that another process kept, if it falls to us to print it.
  asio::awaitable<std::optional<unprinted_output>> recover(const item& input, outcome& into,
                                                           std::function<bool()> gives_up);

  /// For output that we kept. Another may have taken us for dead.
  asio::awaitable<bool> is_still_ours(const item& input, std::function<bool()> gives_up);

  asio::awaitable<void> note_printed(const item& input, const outcome& ended, unprinted_output kept);

 private:
  asio::awaitable<std::optional<stored_outcome>> inherit(const item& input, std::function<bool()> gives_up);
  asio::awaitable<void> erase_heirs(const item& input, int generations);

  weir::store store_;
  std::optional<clock::duration> patience_;
  std::uint32_t own_name_;
  std::unordered_set<std::uint32_t> dead_keepers_;
  std::unordered_set<std::string> forgotten_;  // Ids that we printed though the store had lost their success.
  // By id, until it is printed.
  std::unordered_set<std::string> recovered_;         // The input may name an item twice.
  std::unordered_map<std::string, int> generations_;  // Of heirs, ours being the last.
};

}  // namespace cli
