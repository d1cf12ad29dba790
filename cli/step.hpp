#pragma once

// The one step in which `run` and `http` differ.

#include <memory>
#include <stop_token>
#include <string>

#include <asio/awaitable.hpp>
#include <weir/result.hpp>

#include "input/item.hpp"
#include "output/attempt.hpp"

namespace cli {

/// What is to be done for one item.
class action {
 public:
  virtual ~action() = default;

  /// One line for `--dry-run`, quoted so that a shell would read it back.
  [[nodiscard]] virtual std::string describe() const = 0;

  /// Makes one attempt, on the event loop's thread, and fills in `made`. A stop arrives through the token
  /// alone, on that same thread. The failure's kind tells the queue whether to retry or to pause, and its
  /// message is the reason that the user reads. Throws `fatal_error` to end the whole run.
  virtual asio::awaitable<weir::result<void>> perform(attempt& made, std::stop_token stop) = 0;
};

class step {
 public:
  virtual ~step() = default;

  /// Fills the templates, and does no I/O. Throws `item_error`. The item outlives the action.
  [[nodiscard]] virtual std::unique_ptr<action> prepare(const item& input) = 0;
};

/// Throws `item_error`, also for a bad row that no template reads.
inline std::unique_ptr<action> prepare_item(step& work, const item& input) {
  if (!input.fault.empty()) throw item_error(input.fault);
  return work.prepare(input);
}

}  // namespace cli
