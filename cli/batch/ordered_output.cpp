#include "batch/ordered_output.hpp"

#include <optional>
#include <utility>

#include "state/page_progress.hpp"
#include "state/send_marks.hpp"

namespace cli {

ordered_output::ordered_output(const batch_options& options, const step& work, row_format* rows, printer& to,
                               batch_state* state, control& run)
    : style_{.kind = options.kind(),
             .is_json = options.output.is_json,
             .is_tagged = options.output.is_tagged,
             .diverts_failures = state != nullptr || rows != nullptr,
             .has_rows = rows != nullptr},
      keeps_order_(options.output.keeps_order && (state == nullptr || !state->results)),
      work_(&work),
      rows_(rows),
      to_(&to),
      state_(state),
      results_(state != nullptr ? state->results.get() : nullptr),
      control_(&run) {
  if (options.output.results) {
    to.print_later(&console::note_results_file);
  } else if (state != nullptr && state->may_have_cut_line()) {
    to.print_later(&console::expect_cut_line);
  }
}

asio::awaitable<void> ordered_output::begin(const input_start& start) {
  if (rows_ == nullptr) co_return;
  const std::string header = rows_->begin(start);
  if (header.empty() || (!start.first && start.header.empty())) co_return;
  if (results_ != nullptr ? !results_->needs_header(header)
                          : state_ != nullptr && state_->continues_output()) {
    co_return;
  }
  const printer::writing bytes = [&](console& to) { to.write(stream::out, header); };
  segment part{segment_key("")};
  co_await write(std::move(part), bytes);
}

asio::awaitable<bool> ordered_output::take_page(item_context& context) try {
  render_page(context.held_pages, style_, context.input.text, context.ended);
  if (!is_turn_of(context.input) || has_gap_) co_return true;

  const spool pages = std::exchange(context.held_pages, {});
  const printer::writing bytes = [&](console& to) { write_lines(to, stream::out, pages, std::nullopt); };
  const bool is_written = co_await write(segment_for(context, segment::role::page), bytes);
  if (!is_written || state_ == nullptr) co_return is_written;

  // Progress cannot be taken back after a power loss, as an item's success can.
  co_await state_->sync.sync_now();
  std::string progress = page_progress{context.page + 1, *context.ended.last.next_page}.encode();
  co_await state_->holding().save_progress(id_of(context.input), std::move(progress));
  if (std::exchange(context.has_send_mark, false)) co_await erase_send_mark(state_->store, context.input);
  co_return true;
} catch (const weir::error& refused) {
  if (refused.code() != weir::errc::cancelled) control_->give_up(refused);  // Otherwise the lease is lost.
  co_return false;
} catch (const std::exception& fatal) {
  control_->give_up(fatal);
  co_return false;
}

bool ordered_output::take_finished(item_context& context) {
  std::optional<spool> printed = results_ != nullptr ? results_->take_finished(context.input) : std::nullopt;
  if (!printed) return false;
  context.ended = {.status = ending::ok};
  // For its record, from which a repeated row is filled.
  if (!style_.is_json && !style_.is_tagged) context.ended.last.out = *std::move(printed);
  context.is_printed = true;
  return true;
}

asio::awaitable<std::optional<std::string>> ordered_output::secure(item_context& context) {
  join_pages(context);
  if (!context.is_printed && is_turn_of(context.input) && !has_gap_) {
    co_await print(context);
    // An item that must not run again keeps its lost output for the next run.
    if (!context.is_printed && work_->is_repeatable()) co_return std::nullopt;
  }
  context.waiting.reset();
  if (!context.is_printed) context.waiting = co_await state_->waiting.store(context.input, context.ended);
  const std::int64_t checkpoint = co_await state_->sync.cover_output();
  co_return state_->record_of(context.input, context.ended, {context.waiting, checkpoint, style_.has_rows});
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
  if (state_ == nullptr) co_return;
  if (end && results_ == nullptr) co_await state_->note_output_end(*end);
  co_await state_->sync.finish();
  // A write that failed may have left a part, which the next run cuts off.
  if (results_ != nullptr && !has_lost_output_) results_->finish();
  if (state_->is_shared) co_await state_->store.sync();  // This would notice a late failover.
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
  std::string record = state_->record_of(context.input, context.ended,
                                         {.checkpoint = checkpoint, .has_rows = style_.has_rows});
  co_await state_->waiting.note_printed(context.input, context.ended, *context.waiting, std::move(record));
} catch (const std::exception& fatal) {
  control_->give_up(fatal);
}

void ordered_output::join_pages(item_context& context) const {
  if (context.held_pages.empty() || context.ended.status != ending::ok) return;
  render_page(context.held_pages, style_, context.input.text, context.ended);
  context.ended.last.out = std::exchange(context.held_pages, {});
  context.ended.is_rendered = true;
}

asio::awaitable<void> ordered_output::print(item_context& context) {
  const outcome& ended = context.ended;
  context.is_printed = results_ == nullptr && context.held_pages.empty() && is_silent(style_, ended);
  if (context.is_printed) co_return;

  join_pages(context);
  const bool is_ok = ended.status == ending::ok;
  const std::string name = is_ok ? "" : shown_name(*work_, context.input);
  const bool has_row = rows_ != nullptr && !is_ok && (ended.is_failure() || state_ == nullptr);
  const std::string row = has_row ? rows_->failure_row(context.input, ended.error) : "";
  const printer::writing bytes = [&](console& to) {
    write_lines(to, stream::out, context.held_pages, std::nullopt);
    if (!row.empty()) to.end_cut_line();
    to.write(stream::out, row);
    write_outcome(to, style_, context.input.text, name, ended);
  };
  const segment::role kind = is_ok ? segment::role::last_page : segment::role::failure;
  context.is_printed = co_await write(segment_for(context, kind), bytes);
}

asio::awaitable<bool> ordered_output::write(segment part, const printer::writing& bytes) {
  const printer::writing measure = [&](console& to) {
    bytes(to);
    const written_bytes written = to.take_written();
    part.offset = written.offset;
    part.length = written.length;
    part.checksum = written.sum.value();
  };
  const bool is_written = co_await to_->print(measure);
  if (!is_written) has_lost_output_ = true;
  if (is_written && results_ != nullptr) co_await results_->add(std::move(part));
  co_return is_written;
}

segment ordered_output::segment_for(const item_context& context, segment::role kind) const {
  return {results_ != nullptr ? segment_key(id_of(context.input)) : "", kind, context.ended.page};
}

}  // namespace cli
