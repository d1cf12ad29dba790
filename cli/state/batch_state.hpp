#pragma once

#include <optional>
#include <string>
#include <unordered_set>

#include <weir/durable_queue.hpp>
#include <weir/redis.hpp>

#include "input/item.hpp"
#include "options.hpp"
#include "state/stored_outcome.hpp"

namespace cli {

inline const std::string& id_of(const item& input) {
  return input.identity.empty() ? input.text : input.identity;
}

/// `--state`: the durable queue, and what the command keeps beside it. Throws `weir::error` if the store
/// fails.
class batch_state {
 public:
  batch_state(const batch_options& options, const weir::redis_options& redis, weir::task_queue& queue);

  [[nodiscard]] weir::durable_queue& queue() noexcept { return queue_; }

  asio::awaitable<void> note_layout(input_format format, std::string header);

  /// Replaces what the item's record says.
  asio::awaitable<void> note(const item& input, const outcome& ended);

  /// Stores whatever of the output will not fit in the record.
  asio::awaitable<unprinted_output> keep(const item& input, const outcome& ended);

  /// Loads the whole outcome that an earlier run kept, unless somebody has printed it or is about to.
  asio::awaitable<std::optional<unprinted_output>> recover(const item& input, outcome& into);

  asio::awaitable<void> note_printed(const item& input, const outcome& ended, unprinted_output kept);

 private:
  weir::store store_;
  weir::durable_queue queue_;
  std::unordered_set<std::string> recovered_;  // The input may name an item twice.
};

}  // namespace cli
