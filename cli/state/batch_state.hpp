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

std::string repeat_warning(std::string_view item);

/// `--state`: the durable queue, and what the command keeps beside it. Throws `weir::error` if the store
/// fails.
class batch_state {
 public:
  batch_state(const batch_options& options, const weir::redis_options& redis, weir::task_queue& queue);

  [[nodiscard]] weir::durable_queue& queue() noexcept { return queue_; }

  /// Says which items were under way when their process died.
  void name_repeats();
  /// Whether `name_repeats` knew of it. Another worker may die at any time.
  [[nodiscard]] bool has_named(const item& input) const { return named_.contains(id_of(input)); }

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
  std::unordered_set<std::string> named_;
  std::unordered_set<std::string> recovered_;  // The input may name an item twice.
};

}  // namespace cli
