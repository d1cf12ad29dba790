#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include <weir/task_queue.hpp>

#include "batch/control.hpp"
#include "batch/item_feed.hpp"
#include "batch/monitor.hpp"
#include "batch/passage.hpp"
#include "batch/print_order.hpp"
#include "batch/tally.hpp"
#include "batch/window.hpp"
#include "state/batch_state.hpp"

namespace cli {

/// What a batch works with, made in the order that processes, signals and templates require.
struct batch_parts {
  asio::any_io_executor loop;
  printer& to;
  step& work;
  item_reader& reader;
  input_format format;
  std::optional<text_template> per;
};

/// Takes each item from the input to the output; `see_through` is its whole way. All on the event loop's
/// thread.
class batch {
 public:
  batch(const batch_options& options, batch_parts parts);

  asio::awaitable<exit_code> run(signals& received);

 private:
  asio::awaitable<void> read_input();
  asio::awaitable<void> see_through(item input);
  asio::awaitable<void> run_plainly(passage& way);
  asio::awaitable<void> run_unless_done(passage& way);
  asio::awaitable<weir::result<void>> make_attempt(passage& way, std::stop_token stop);
  asio::awaitable<weir::result<std::string>> attempt_and_secure(passage& way, std::stop_token stop);
  asio::awaitable<void> print_in_turn(passage& way);
  asio::awaitable<void> print_kept(passage& way);
  asio::awaitable<void> print(passage& way);
  asio::awaitable<void> keep_watch();

  [[nodiscard]] weir::queue_options queue_options();
  [[nodiscard]] weir::redis_options redis_options();
  void conclude(passage& way, const weir::failure& failed);
  void count_skipped(passage& way, const weir::record& found);
  void halt_if_due();
  void hold();
  void spawn(asio::awaitable<void> work) const;

  const batch_options& options_;
  batch_parts parts_;
  weir::task_queue queue_;
  std::optional<batch_state> state_;
  item_feed feed_;
  window window_;
  print_order order_;
  tally counts_;
  monitor monitor_;
  control control_;
};

}  // namespace cli
