#pragma once

#include <string>
#include <string_view>

#include <weir/durable_queue.hpp>
#include <weir/redis.hpp>

#include "input/item.hpp"
#include "options.hpp"
#include "state/output_keeper.hpp"

namespace cli {

std::string repeat_warning(std::string_view item);

/// `--state`: the durable queue, and what the command keeps beside it. Throws `weir::error` if the store
/// fails.
class batch_state {
 public:
  /// Unless it is shared, names the items that were under way when the last run died.
  batch_state(const batch_options& options, const weir::redis_options& redis, weir::task_queue& tasks);

  asio::awaitable<void> note_layout(input_format format, std::string header) const;

  /// Records how an item failed, or was interrupted.
  asio::awaitable<void> note(const item& input, const outcome& ended) const;

  const bool is_shared;
  const weir::store store;
  weir::durable_queue queue;
  output_keeper keeper;
};

}  // namespace cli
