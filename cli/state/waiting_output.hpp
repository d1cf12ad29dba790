#pragma once

// Under `-k`, an item can be done before its turn to be printed. Its output then waits in the state.
//
// The process that stored the output is its owner, and normally prints it. In a state file, any other owner
// is dead, so the next run prints it. In Redis, a silent owner may only be slow, and these rules keep two
// workers from printing the same output:
//
// - An owner prints without asking for each item, for as long as it has lately seen that it is undisputed.
// - A worker that has waited half a lease for an output disputes its owner. By the end of that lease, the
//   owner has either seen that or stopped printing.
// - From then on, whoever is about to print, the owner too, first takes a takeover lock. The others wait for
//   one lease. If the output is still unprinted then, they compete for the lock with the next number.

#include <chrono>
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

/// Throws `weir::error` if the store fails, and `std::runtime_error` if it has lost another worker's output.
class waiting_output {
 public:
  /// Says whether to stop waiting for another worker.
  using give_up_check = std::function<bool()>;

  /// `lease` is for a state that others share. There, up to `most_unmarked` printed outputs may be waiting
  /// for their records to say so.
  waiting_output(const weir::store& items, std::optional<clock::duration> lease, std::int64_t most_unmarked);

  /// Stores whatever of the output will not fit in the record.
  asio::awaitable<unprinted_output> store(const item& input, const outcome& ended);

  /// For output that we stored: whether we are still the one to print it.
  asio::awaitable<bool> lock_own(const item& input, give_up_check gives_up);

  /// For output that another process stored: loads all of it, if we are the one to print it.
  asio::awaitable<std::optional<unprinted_output>> take_over(const item& input, outcome& into,
                                                             give_up_check gives_up);

  /// Replaces the item's record, and erases the pieces and locks.
  asio::awaitable<void> note_printed(const item& input, const outcome& ended, unprinted_output stored,
                                     std::string record);

 private:
  asio::awaitable<bool> is_undisputed();
  asio::awaitable<std::optional<stored_outcome>> lock(const item& input, give_up_check gives_up);
  bool may_lock_first(std::uint32_t owner, bool is_dead);
  asio::awaitable<void> erase_locks(const item& input, int locks);

  weir::store store_;
  std::optional<clock::duration> lease_;
  std::int64_t most_unmarked_;
  std::int64_t unmarked_ = 0;
  std::uint32_t own_name_;
  bool is_disputed_ = false;
  // By both clocks, since the steady one stands still while the machine sleeps.
  clock::time_point undisputed_until_;
  std::chrono::system_clock::time_point undisputed_until_by_wall_;
  std::unordered_set<std::uint32_t> dead_owners_;
  std::unordered_map<std::string, int> locks_;  // By id, until it is printed: how many, ours being the last.
};

}  // namespace cli
