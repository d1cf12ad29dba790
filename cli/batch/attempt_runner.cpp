#include "batch/attempt_runner.hpp"

#include <exception>
#include <utility>

#include "state/send_marks.hpp"

namespace cli {

void attempt_runner::begin_task(item_context& context) {
  parts_.halted.halt_if_too_many_failed();
  if (parts_.run.is_winding_down() || parts_.halted.reason_for(context.key) != nullptr) leave_undone();
  if (!context.prepared) context.prepared = prepare_item(parts_.work, context.input);
}

asio::awaitable<weir::result<void>> attempt_runner::perform(item_context& context, weir::attempt& now) {
  const bool needs_mark = parts_.store != nullptr && !parts_.work.is_repeatable();
  return needs_mark ? perform_marked(context, now) : perform_unmarked(context, now);
}

// For what must not be repeated. The mark stays for as long as the outcome is unrecorded.
asio::awaitable<weir::result<void>> attempt_runner::perform_marked(item_context& context,
                                                                   weir::attempt& now) {
  const bool had_mark = std::exchange(context.has_send_mark, true);  // From a page that is not yet printed.
  if (!had_mark) {
    const bool is_first = co_await place_send_mark(*parts_.store, context.input);
    if (!is_first && now.stop_token().stop_requested()) leave_undone();
    if (!is_first) co_return weir::fail_permanently(in_doubt_reason);
  }
  const bool was_stopped_first = now.stop_token().stop_requested();
  weir::result<void> made;
  if (!was_stopped_first) {
    made = co_await perform_unmarked(context, now);
    if (made) co_return made;
    if (now.stop_token().stop_requested() && context.ended.last.may_have_taken_effect) leave_undone();
  }
  if (!had_mark) {
    co_await erase_send_mark(*parts_.store, context.input);
    context.has_send_mark = false;
  }
  if (was_stopped_first) leave_undone();
  co_return made;
}

asio::awaitable<weir::result<void>> attempt_runner::perform_unmarked(item_context& context,
                                                                     weir::attempt& now) {
  weir::result<void> made;
  attempt& last = context.ended.last;
  ++parts_.counts.running;
  parts_.opening.note_request();
  try {
    context.begin_attempt();
    last.wants_headers = parts_.rows != nullptr && parts_.rows->needs_headers();
    made = co_await context.prepared->perform(last, now.stop_token());
    report(context, made, now);
    if (made && parts_.rows != nullptr) last.out = parts_.rows->rows(context.input, last);
    context.end_attempt(made);
  } catch (const item_error& refused) {
    made = refusal(context, refused);
  } catch (const std::exception& fatal) {
    --parts_.counts.running;
    context.ended = {};
    parts_.run.note_fatal(fatal);
    parts_.run.wind_down();
    leave_undone();
  }
  --parts_.counts.running;
  co_return made;
}

void attempt_runner::report(const item_context& context, const weir::result<void>& made, weir::attempt& now) {
  const attempt& last = context.ended.last;
  for (const weir::quota& each : last.quotas) now.report(each);
  if (last.http_status) parts_.opening.note_reply();
  if (last.was_throttled) ++parts_.counts.throttles;
  if (last.halt) parts_.halted.halt(context, *last.halt);
  parts_.progress.note_quotas(last.quotas);
  parts_.told.note_attempt(context, made);
}

weir::failure attempt_runner::refusal(const item_context& context, const item_error& cause) const {
  return weir::fail_permanently(parts_.work.masked(context.input, cause.what()));
}

}  // namespace cli
