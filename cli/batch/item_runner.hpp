#pragma once

#include <stop_token>
#include <string>

#include <weir/task_queue.hpp>

#include "batch/control.hpp"
#include "batch/destinations.hpp"
#include "batch/item_context.hpp"
#include "batch/monitor.hpp"
#include "batch/ordered_output.hpp"
#include "batch/tally.hpp"
#include "state/batch_state.hpp"

namespace cli {

/// Gives an item to the queue, and makes the attempts that the queue asks for.
class item_runner {
 public:
  struct parts {
    const batch_options& options;
    step& work;
    weir::task_queue& queue;
    batch_state* state;  // Null without `--state`.
    const destination_register& destinations;
    ordered_output& output;
    printer& to;
    control& run;
    monitor& progress;
    tally& counts;
  };

  explicit item_runner(const parts& given) : parts_(given) {}

  /// Completes once the item has ended, here or elsewhere, or has been left undone.
  asio::awaitable<void> run(item_context& context);

 private:
  asio::awaitable<void> run_without_state(item_context& context);
  asio::awaitable<void> run_with_state(item_context& context);

  // The tasks that the queue calls, once for each attempt.
  asio::awaitable<weir::result<void>> attempt_without_state(item_context& context, std::stop_token stop);
  asio::awaitable<weir::result<std::string>> attempt_with_state(item_context& context, std::stop_token stop);

  asio::awaitable<void> check_with_state(item_context& context);
  asio::awaitable<weir::result<void>> perform_once(item_context& context, std::stop_token stop);
  asio::awaitable<weir::result<void>> perform(item_context& context, std::stop_token stop);

  void begin_task(item_context& context);
  [[nodiscard]] weir::failure refusal(const item_context& context, const item_error& cause) const;
  void conclude(item_context& context, const weir::failure& failed);
  void skip(item_context& context, const weir::record& found);
  void halt_if_due();

  parts parts_;
};

}  // namespace cli
