#pragma once

// Takes an item through the queue and, with `--state`, through the state.
//
// Usually an item is one task. One of several pages is a task for each page, and the items of `-n` share one.
// A state then holds the item by a task on `batch_state::holding`, which lasts until those have ended.

#include <string>

#include <weir/attempt.hpp>
#include <weir/task_queue.hpp>

#include "batch/attempt_runner.hpp"
#include "batch/item_groups.hpp"
#include "batch/ordered_output.hpp"
#include "state/batch_state.hpp"

namespace cli {

class item_runner {
 public:
  struct parts {
    attempt_runner::parts shared;
    weir::task_queue& queue;
    batch_state* state;  // Null without `--state`.
    const destination_register& destinations;
    item_groups& groups;
    ordered_output& output;
    printer& to;
  };

  explicit item_runner(const parts& given) : parts_(given), shared_(given.shared), attempts_(given.shared) {}

  /// Completes once the item has ended, here or elsewhere, or has been left undone.
  asio::awaitable<void> run(item_context& context);

 private:
  asio::awaitable<void> run_without_state(item_context& context);
  asio::awaitable<void> run_with_state(item_context& context);

  /// The task that a state calls. Gives the item's record.
  asio::awaitable<weir::result<std::string>> stored_task(item_context& context, weir::attempt& now);
  asio::awaitable<weir::result<void>> run_held(item_context& context);
  asio::awaitable<void> check_with_state(item_context& context);
  asio::awaitable<void> take_first_result(item_context& context);

  // These give tasks to the queue, and say whether the item has succeeded. If not, it is concluded.
  asio::awaitable<bool> run_tasks(item_context& context);
  asio::awaitable<bool> run_in_group(item_context& context);
  asio::awaitable<bool> run_task(item_context& context);
  asio::awaitable<weir::result<void>> plain_task(item_context& context, weir::attempt& now);

  [[nodiscard]] bool is_held(const item_context& context) const;
  [[nodiscard]] weir::item_options options_for(const item_context& context) const;
  void conclude(item_context& context, const weir::failure& failed);
  void skip(item_context& context, const weir::record& found);

  parts parts_;
  attempt_runner::parts shared_;
  attempt_runner attempts_;
};

}  // namespace cli
