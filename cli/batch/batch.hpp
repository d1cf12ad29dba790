#pragma once

// One run of `weir run` or `weir http`. All of it happens on the event loop's thread.
//
// `read_input` takes items from the feed and passes each through `item_checker`. `admit` waits for room in
// the window, or leaves the item in the backlog. `process_item` then runs it through `item_runner`, and
// prints it through `ordered_output`.

#include <memory>
#include <string>

#include <weir/task_queue.hpp>

#include "batch/backlog.hpp"
#include "batch/control.hpp"
#include "batch/item_checker.hpp"
#include "batch/item_context.hpp"
#include "batch/item_feed.hpp"
#include "batch/item_runner.hpp"
#include "batch/monitor.hpp"
#include "batch/ordered_output.hpp"
#include "batch/tally.hpp"
#include "batch/window.hpp"
#include "state/batch_state.hpp"

namespace cli {

/// What must be made before the batch: before any thread starts, or before the input is opened.
struct batch_parts {
  asio::any_io_executor loop;
  printer& to;
  step& work;
  item_reader& reader;
  input_format format;
  const limit_templates& templates;
  row_format* rows;  // Null without `--select` and `--format csv`.
};

class batch {
 public:
  batch(const batch_options& options, batch_parts parts);

  asio::awaitable<exit_code> run(signals& received);

 private:
  asio::awaitable<void> read_input();
  asio::awaitable<void> adopt_layout();
  [[nodiscard]] item_context check_item(item input);
  asio::awaitable<void> admit(item_context context);
  [[nodiscard]] bool belongs_in_backlog(const std::string& key) const;
  void enter(item_context context);
  asio::awaitable<void> process_item(item_context context);
  asio::awaitable<void> finish_output();

  asio::awaitable<void> keep_ticking();
  asio::awaitable<void> keep_taking_checkpoints();

  [[nodiscard]] weir::queue_options queue_options();
  [[nodiscard]] weir::redis_options redis_options();
  [[nodiscard]] std::unique_ptr<batch_state> open_state();
  void start_nothing_more();
  void spawn(asio::awaitable<void> work) const;

  const batch_options& options_;
  batch_parts parts_;
  std::shared_ptr<queue_watch> watch_ = std::make_shared<queue_watch>();
  weir::task_queue queue_;
  std::unique_ptr<batch_state> state_;  // Null without `--state`.
  item_feed feed_;
  window window_;
  backlog backlog_;
  item_checker checker_;
  tally counts_;
  monitor monitor_;
  control control_;
  notices notices_;
  halts halts_;
  slow_start opening_;
  item_groups groups_;
  ordered_output output_;
  item_runner runner_;

  bool is_reader_blocked_ = false;
  bool have_items_ended_ = false;
  bool is_taking_checkpoint_ = false;
  wakeup checkpoint_taken_;
};

}  // namespace cli
