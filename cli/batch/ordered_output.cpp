#include "batch/ordered_output.hpp"

#include <optional>
#include <utility>

namespace cli {

ordered_output::ordered_output(const batch_options& options, const step& work, printer& to,
                               batch_state* state, control& run)
    : style_{.kind = options.kind(),
             .is_json = options.output.is_json,
             .is_tagged = options.output.is_tagged,
             .diverts_failures = state != nullptr},
      keeps_order_(options.output.keeps_order),
      work_(&work),
      to_(&to),
      state_(state),
      control_(&run) {
  if (state != nullptr && state->may_have_cut_line()) to.print_later(&console::expect_cut_line);
}

asio::awaitable<std::optional<std::string>> ordered_output::secure(item_context& context) {
  if (!context.is_printed && is_turn_of(context.input) && !has_gap_) {
    co_await print(context);
    // An item that must not run again keeps its lost output for the next run.
    if (!context.is_printed && work_->is_repeatable()) co_return std::nullopt;
  }
  context.waiting.reset();
  if (!context.is_printed) context.waiting = co_await state_->waiting.store(context.input, context.ended);
  const std::int64_t checkpoint = co_await state_->sync.cover_output();
  co_return state_->record_of(context.input, context.ended, {context.waiting, checkpoint});
}

asio::awaitable<void> ordered_output::print_in_turn(item_context& context) {
  if (!is_turn_of(context.input)) co_await wait_for_turn(context.input);
  // This holds the turn, so that a crash finds at most one item printed and not yet marked so.
  if (context.waiting && !has_gap_) co_await print_from_state(context);
  if (keeps_order_ && context.ran_here && context.ended.status == ending::interrupted) has_gap_ = true;
  // The next item resumes only once this one has suspended, by which time the printer has its output.
  pass_turn();
  if (context.ran_here && context.has_outcome() && !context.is_printed && !context.waiting) {
    co_await print(context);
  }
}

asio::awaitable<void> ordered_output::finish() {
  std::optional<std::uint64_t> end;
  const printer::writing find_end = [&](console& to) { end = to.end_of_open_line(); };
  co_await to_->print(find_end);
  if (end && state_ != nullptr) co_await state_->note_output_end(*end);
}

asio::awaitable<void> ordered_output::wait_for_turn(const item& input) {
  wakeup turn{co_await asio::this_coro::executor};
  waiting_[input.number] = &turn;
  while (!is_turn_of(input)) co_await turn.wait();
  waiting_.erase(input.number);
}

void ordered_output::pass_turn() {
  if (const auto found = waiting_.find(++next_); found != waiting_.end()) found->second->notify();
}

asio::awaitable<void> ordered_output::print_from_state(item_context& context) try {
  const waiting_output::give_up_check gives_up = [this] { return control_->is_winding_down(); };
  if (context.ran_here) {
    const bool is_ours = co_await state_->waiting.lock_own(context.input, gives_up);
    if (!is_ours) co_return;
  } else {
    context.waiting = co_await state_->waiting.take_over(context.input, context.ended, gives_up);
    if (!context.waiting) co_return;
  }
  co_await print(context);
  if (!context.is_printed) co_return;
  const std::int64_t checkpoint = co_await state_->sync.cover_output();
  std::string record = state_->record_of(context.input, context.ended, {.checkpoint = checkpoint});
  co_await state_->waiting.note_printed(context.input, context.ended, *context.waiting, std::move(record));
} catch (const std::exception& fatal) {
  control_->give_up(fatal);
}

asio::awaitable<void> ordered_output::print(item_context& context) {
  context.is_printed = is_silent(style_, context.ended);
  if (context.is_printed) co_return;
  const std::string name = context.ended.status == ending::ok ? "" : shown_name(*work_, context.input);
  const printer::writing write = [&](console& to) {
    write_outcome(to, style_, context.input.text, name, context.ended);
  };
  context.is_printed = co_await to_->print(write);
}

}  // namespace cli
