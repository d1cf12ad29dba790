#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_set>

#include <weir/durable_queue.hpp>
#include <weir/redis.hpp>

#include "input/item.hpp"
#include "options.hpp"
#include "state/output_sync.hpp"
#include "state/results_file.hpp"
#include "state/stored_layout.hpp"
#include "state/waiting_output.hpp"
#include "step.hpp"

namespace cli {

/// `--state`: the durable queue, and what the command keeps beside it. Throws `weir::error` if the store
/// fails.
class batch_state {
 public:
  /// Opens the state, upgrades its records, and repairs what a crash of the last run left.
  batch_state(const batch_options& options, const weir::redis_options& redis,
              const asio::any_io_executor& loop, weir::task_queue& tasks, const step& work,
              const notice_sink& say);

  /// For items whose work is in tasks of their own, such as pages. Its limit only bounds how many are
  /// claimed.
  weir::durable_queue& holding();

  /// Takes no more items. Each item's own `run` reports how it ended.
  void stop(const asio::any_io_executor& loop);

  /// The bytes to store as the item's result.
  [[nodiscard]] std::string record_of(const item& input, const outcome& ended,
                                      const record_notes& notes) const;

  /// Adds the details to an item that the queue has stored as failed, or has left pending.
  asio::awaitable<void> record_failure(const item& input, const outcome& ended) const;

  /// Whether the item was under way when the last run on a state file died. True only once.
  bool take_crashed(const item& input) { return crashed_.erase(id_of(input)) != 0; }

  /// Whether standard output is a file that earlier runs have written to.
  [[nodiscard]] bool continues_output() const { return continues_output_; }

  /// Whether standard output may end in a line that an earlier run did not finish.
  [[nodiscard]] bool may_have_cut_line() const;
  /// Notes that the items' own output ends without a newline at this offset, so that no line is cut there.
  asio::awaitable<void> note_output_end(std::uint64_t offset) const;

  const bool is_shared;
  const weir::store store;
  weir::durable_queue queue;
  waiting_output waiting;
  output_sync sync;
  std::unique_ptr<results_file> results;  // Null without `--results`.
  stored_layout layout;                   // As the state had it when it was opened.

 private:
  const step* work_;
  weir::task_queue holders_;
  std::optional<weir::durable_queue> holding_;  // Made on first use, since in Redis it polls.
  bool continues_output_ = false;
  std::unordered_set<std::string> crashed_;  // Ids.
};

}  // namespace cli
