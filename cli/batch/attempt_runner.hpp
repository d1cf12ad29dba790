#pragma once

#include <weir/attempt.hpp>
#include <weir/store.hpp>

#include "batch/control.hpp"
#include "batch/halts.hpp"
#include "batch/item_context.hpp"
#include "batch/monitor.hpp"
#include "batch/notices.hpp"
#include "batch/slow_start.hpp"
#include "batch/tally.hpp"
#include "output/row_format.hpp"

namespace cli {

/// Ends a task so that its item is neither retried nor recorded as failed.
[[noreturn]] inline void leave_undone() { throw weir::error(weir::errc::cancelled); }

/// Makes one attempt, and passes on what the step reports: quotas to the queue, and the rest to the user.
class attempt_runner {
 public:
  struct parts {
    const batch_options& options;
    step& work;
    row_format* rows;          // Null without `--select` and `--format csv`.
    const weir::store* store;  // Null without `--state`.
    control& run;
    halts& halted;
    slow_start& opening;
    monitor& progress;
    notices& told;
    tally& counts;
  };

  explicit attempt_runner(const parts& given) : parts_(given) {}

  /// Leaves the item undone if nothing more of it may start. Throws `item_error` if it cannot fill the
  /// templates.
  void begin_task(item_context& context);

  /// Call after `begin_task`.
  asio::awaitable<weir::result<void>> perform(item_context& context, weir::attempt& now);

  [[nodiscard]] weir::failure refusal(const item_context& context, const item_error& cause) const;

 private:
  asio::awaitable<weir::result<void>> perform_marked(item_context& context, weir::attempt& now);
  asio::awaitable<weir::result<void>> perform_unmarked(item_context& context, weir::attempt& now);
  void report(const item_context& context, const weir::result<void>& made, weir::attempt& now);

  parts parts_;
};

}  // namespace cli
