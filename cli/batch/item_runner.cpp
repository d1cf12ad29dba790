#include "batch/item_runner.hpp"

#include <optional>
#include <stdexcept>
#include <utility>

#include "output/quoting.hpp"
#include "state/send_marks.hpp"

namespace cli {
namespace {

// Ends a task so that its item is neither retried nor recorded as failed.
[[noreturn]] void leave_undone() { throw weir::error(weir::errc::cancelled); }

std::string crash_warning(const step& work, const item& input) {
  return "was under way when its process died, and may run twice: " + shown_name(work, input);
}

}  // namespace

asio::awaitable<void> item_runner::run(item_context& context) {
  if (parts_.state != nullptr) {
    co_await run_with_state(context);
  } else {
    co_await run_without_state(context);
  }
  context.prepared.reset();
  halt_if_due();
}

asio::awaitable<void> item_runner::run_without_state(item_context& context) {
  const auto task = [&](std::stop_token stop) { return attempt_without_state(context, std::move(stop)); };
  const weir::task_options options{.key = context.key};
  const weir::result<void> ran = co_await parts_.queue.run(task, options);
  if (!ran) conclude(context, ran.error());
}

asio::awaitable<void> item_runner::run_with_state(item_context& context) {
  batch_state& state = *parts_.state;
  const item& input = context.input;
  const auto task = [&](std::stop_token stop) { return attempt_with_state(context, std::move(stop)); };
  const weir::task_options options{.key = context.key};
  const weir::result<weir::outcome> ran = co_await state.queue.run(id_of(input), input.text, task, options);

  // The store fails an item that has crashed too often without calling our task. That is ours to report.
  const bool has_crashed = ran && ran->record.crashes != 0;
  if (ran && !ran->ran_here && !(has_crashed && ran->failure)) co_return skip(context, ran->record);
  if (has_crashed && ran->ran_here && state.is_shared && parts_.work.is_repeatable()) {
    parts_.to.say(crash_warning(parts_.work, input));
  }

  const bool has_succeeded = ran && !ran->failure;
  if (!has_succeeded) conclude(context, ran ? *ran->failure : ran.error());
  try {
    if (!has_succeeded && context.has_outcome()) co_await state.record_failure(input, context.ended);
    if (ran && context.has_send_mark) co_await erase_send_mark(state.store, input);
  } catch (const weir::error& unwritable) {
    parts_.run.give_up(unwritable);
  }
}

asio::awaitable<weir::result<void>> item_runner::attempt_without_state(item_context& context,
                                                                       std::stop_token stop) try {
  co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation());
  begin_task(context);
  co_return co_await perform(context, std::move(stop));
} catch (const item_error& refused) {
  co_return refusal(context, refused);
}

asio::awaitable<weir::result<std::string>> item_runner::attempt_with_state(item_context& context,
                                                                           std::stop_token stop) try {
  co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation());
  // After a lost lease, the queue may call the task again for an item that has already succeeded here.
  if (parts_.work.is_repeatable() || context.ended.status != ending::ok) {
    begin_task(context);
    co_await check_with_state(context);
    auto attempt = parts_.work.is_repeatable() ? perform(context, stop) : perform_once(context, stop);
    const weir::result<void> made = co_await std::move(attempt);
    if (!made) co_return made.error();
  }
  std::optional<std::string> record = co_await parts_.output.secure(context);
  if (!record) leave_undone();
  co_return *std::move(record);
} catch (const item_error& refused) {
  co_return refusal(context, refused);
} catch (const fatal_error& fatal) {
  parts_.run.give_up(fatal);
  leave_undone();
}

// Throws `item_error` if the item cannot fill the templates.
void item_runner::begin_task(item_context& context) {
  halt_if_due();
  if (parts_.run.is_winding_down()) leave_undone();
  if (!context.prepared) context.prepared = prepare_item(parts_.work, context.input);
}

// Throws `item_error` if the state gives one of its destinations to another item.
asio::awaitable<void> item_runner::check_with_state(item_context& context) {
  if (context.ended.last.number != 0) co_return;
  for (const claimed_destination& each : context.destinations) {
    co_await parts_.destinations.claim_in_state(parts_.state->store, context.input, each);
  }
  if (!parts_.state->take_crashed(context.input)) co_return;
  // Printed before it runs, since the store forgets the crash once the item ends.
  const std::string warning = crash_warning(parts_.work, context.input);
  const printer::writing say = [&](console& to) { to.say(warning); };
  co_await parts_.to.print(say);
}

// `perform`, for what must not be repeated. The mark stays for as long as the outcome is unrecorded.
asio::awaitable<weir::result<void>> item_runner::perform_once(item_context& context, std::stop_token stop) {
  const weir::store& store = parts_.state->store;
  const bool is_first = co_await place_send_mark(store, context.input);
  context.has_send_mark = true;
  if (!is_first && stop.stop_requested()) leave_undone();
  if (!is_first) co_return weir::fail_permanently(in_doubt_reason);

  const bool was_stopped_first = stop.stop_requested();
  weir::result<void> made;
  if (!was_stopped_first) {
    made = co_await perform(context, stop);
    if (made) co_return made;
    if (stop.stop_requested() && context.ended.last.may_have_taken_effect) leave_undone();
  }
  co_await erase_send_mark(store, context.input);
  context.has_send_mark = false;
  if (was_stopped_first) leave_undone();
  co_return made;
}

asio::awaitable<weir::result<void>> item_runner::perform(item_context& context, std::stop_token stop) {
  weir::result<void> made;
  ++parts_.counts.running;
  try {
    context.begin_attempt();
    made = co_await context.prepared->perform(context.ended.last, std::move(stop));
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

  if (context.ended.last.was_throttled) {
    ++parts_.counts.throttles;
    const std::string key =
        context.key.empty() ? "" : parts_.work.masked(context.input, context.key.substr(1));
    parts_.progress.note_throttle(context.ended.last, key);
  }
  co_return made;
}

weir::failure item_runner::refusal(const item_context& context, const item_error& cause) const {
  return weir::fail_permanently(parts_.work.masked(context.input, cause.what()));
}

void item_runner::conclude(item_context& context, const weir::failure& failed) {
  context.conclude(failed);
  if (failed.code() == weir::errc::unavailable) parts_.run.give_up(std::runtime_error{failed.message()});
}

void item_runner::skip(item_context& context, const weir::record& found) {
  context.ran_here = false;
  context.waiting.reset();
  parts_.counts.count_skipped(found);
  if (found.state != weir::item_state::succeeded) return;
  if (may_be_unprinted(found.result)) context.waiting.emplace();
  if (found.is_from_earlier_run) parts_.progress.note_earlier_output(found.result);
}

// This uses the queue's counts, because they change before a failed item's slot goes to the next item.
void item_runner::halt_if_due() {
  const std::optional<int> limit = parts_.options.limits.halt;
  if (!limit || parts_.run.is_winding_down()) return;
  const weir::queue_stats totals = parts_.queue.stats();
  if (std::cmp_less(totals.failed + totals.timed_out, *limit)) return;
  parts_.run.wind_down();
  parts_.counts.was_halted = true;
}

}  // namespace cli
