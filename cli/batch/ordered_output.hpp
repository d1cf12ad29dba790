#pragma once

// Decides when each item's output is printed. All of it passes through here, to `write_outcome`.
//
// Every item has one turn. Under `-k` turns go in input order, and otherwise it is always everyone's turn.
// With a state, an item counts as done only once its output is safe. So a success is printed before it is
// recorded or, if its turn has not come, stored in the state and printed later. Pages are printed as they
// come once it is their item's turn, and only then does the state hear of them.

#include <cstdint>
#include <string>
#include <unordered_map>

#include "batch/control.hpp"
#include "batch/item_context.hpp"
#include "output/item_output.hpp"
#include "output/printer.hpp"
#include "output/row_format.hpp"
#include "state/batch_state.hpp"
#include "system/wakeup.hpp"

namespace cli {

class ordered_output {
 public:
  /// `rows` is null without `--select` and `--format csv`, and `state` without `--state`.
  ordered_output(const batch_options& options, const step& work, row_format* rows, printer& to,
                 batch_state* state, control& run);

  /// Before the first item: prints a table's header, unless the output has it already.
  asio::awaitable<void> begin(const input_start& start);

  /// Whether items wait for their turn. If they do not, `--results` may still sort them at the end.
  [[nodiscard]] bool keeps_order() const noexcept { return keeps_order_; }

  /// For a page that has a next one: prints it and stores the item's progress, or holds it for the item's
  /// turn. False if the item cannot go on.
  asio::awaitable<bool> take_page(item_context& context);

  /// Makes the item a success if `--results` has all its output already.
  bool take_finished(item_context& context);

  /// For a success under a state: makes its output safe, and gives the record to store. Empty if the output
  /// was lost.
  asio::awaitable<std::optional<std::string>> secure(item_context& context);

  /// Call once for every item, when it has ended. Waits for its turn, and prints what has not been printed.
  asio::awaitable<void> print_in_turn(item_context& context);

  /// After the last item.
  asio::awaitable<void> finish();

  /// How many items wait for an earlier one that has not ended.
  [[nodiscard]] std::int64_t behind_slow_item() const {
    return waiting_.contains(next_) ? 0 : std::ssize(waiting_);
  }

 private:
  [[nodiscard]] bool is_turn_of(const item& input) const noexcept {
    return !keeps_order_ || input.number == next_;
  }
  asio::awaitable<void> wait_for_turn(const item& input);
  void pass_turn();
  asio::awaitable<void> print_from_state(item_context& context);
  void join_pages(item_context& context) const;
  asio::awaitable<void> print(item_context& context);
  asio::awaitable<bool> write(segment part, const printer::writing& bytes);
  [[nodiscard]] segment segment_for(const item_context& context, segment::role kind) const;

  output_style style_;
  bool keeps_order_;
  const step* work_;
  row_format* rows_;
  printer* to_;
  batch_state* state_;
  results_file* results_;  // Null unless there are both `--state` and `--results`.
  control* control_;
  bool has_lost_output_ = false;

  std::uint64_t next_ = 1;
  std::unordered_map<std::uint64_t, wakeup*> waiting_;  // By item number.
  // An item was left undone under `-k`. Later output stays in the state, for the run that does that item.
  bool has_gap_ = false;
};

}  // namespace cli
