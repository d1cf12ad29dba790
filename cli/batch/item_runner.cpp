#include "batch/item_runner.hpp"

#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <asio/bind_cancellation_slot.hpp>
#include <asio/use_awaitable.hpp>

#include "output/live_line.hpp"
#include "state/page_progress.hpp"
#include "state/send_marks.hpp"

namespace cli {
namespace {

std::string crash_warning(const step& work, const item& input) {
  return "was under way when its process died, and may run twice: " + shown_name(work, input);
}

class task_scope {
 public:
  explicit task_scope(item_context& context) : context_(&context) { context.is_in_task = true; }
  task_scope(const task_scope&) = delete;
  task_scope& operator=(const task_scope&) = delete;
  ~task_scope() { context_->is_in_task = false; }

 private:
  item_context* context_;
};

}  // namespace

asio::awaitable<void> item_runner::run(item_context& context) {
  if (parts_.state != nullptr) {
    co_await run_with_state(context);
  } else if (shared_.halted.reason_for(context.key) == nullptr) {
    co_await run_without_state(context);
  }
  const std::string* halted = shared_.halted.reason_for(context.key);
  if (halted != nullptr && parts_.state == nullptr && context.ended.status == ending::interrupted) {
    context.ended.status = ending::failed;
    context.ended.was_left = context.ended.last.number == 0;
    if (context.ended.was_left) {
      context.ended.error = (context.page == 0 ? "not tried: " : "not finished: ") + *halted;
    }
  }
  context.prepared.reset();
  shared_.halted.halt_if_too_many_failed();
}

asio::awaitable<void> item_runner::run_without_state(item_context& context) try {
  co_await run_tasks(context);
} catch (const item_error& refused) {
  conclude(context, attempts_.refusal(context, refused));
} catch (const fatal_error& fatal) {
  shared_.run.give_up(fatal);
}

asio::awaitable<void> item_runner::run_with_state(item_context& context) {
  batch_state& state = *parts_.state;
  const item& input = context.input;
  if (context.repeat_of) co_await take_first_result(context);

  // The limited queue may hold a halted key back for long. The other one calls the task, which leaves at
  // once.
  const bool is_halted = shared_.halted.reason_for(context.key) != nullptr;
  weir::durable_queue& queue = is_held(context) || is_halted ? state.holding() : state.queue;
  const auto task = [&](weir::attempt& now) { return stored_task(context, now); };
  const weir::item_options owned = options_for(context);
  const weir::task_options options = owned;
  halts::waiter waiting{shared_.halted, context};
  const auto token = asio::bind_cancellation_slot(waiting.slot(), asio::use_awaitable);
  const weir::result<weir::outcome> ran = co_await queue.run(id_of(input), input.text, task, options, token);

  // The store fails an item that has crashed too often without calling our task. That is ours to report.
  const bool has_crashed = ran && ran->record.crashes != 0;
  if (ran && !ran->ran_here && !(has_crashed && ran->failure)) co_return skip(context, ran->record);
  if (has_crashed && ran->ran_here && state.is_shared && shared_.work.is_repeatable()) {
    parts_.to.say(crash_warning(shared_.work, input));
  }
  const bool has_succeeded = ran && !ran->failure;
  const bool is_concluded = ran && ran->ran_here && is_held(context) && context.ended.is_failure();
  if (!has_succeeded && !is_concluded) conclude(context, ran ? *ran->failure : ran.error());
  if (!has_succeeded) context.held_pages = {};  // The next run fetches them again.
  try {
    if (!has_succeeded && context.has_outcome()) co_await state.record_failure(input, context.ended);
    if (ran && context.has_send_mark) co_await erase_send_mark(state.store, input);
  } catch (const weir::error& unwritable) {
    shared_.run.give_up(unwritable);
  }
}

asio::awaitable<weir::result<std::string>> item_runner::stored_task(item_context& context,
                                                                    weir::attempt& now) try {
  co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation());
  const task_scope scope{context};
  if (parts_.output.take_finished(context)) {
    context.has_send_mark = !shared_.work.is_repeatable();
  } else if (context.repeat_of) {
    if (context.ended.status == ending::interrupted) leave_undone();
    if (context.ended.is_failure()) co_return weir::fail_permanently(context.ended.error);
  } else if (shared_.work.is_repeatable() || context.ended.status != ending::ok) {
    // After a lost lease, the queue may call the task again for an item that has already succeeded here.
    context.has_send_mark = false;
    attempts_.begin_task(context);
    co_await check_with_state(context);
    auto work = is_held(context) ? run_held(context) : attempts_.perform(context, now);
    const weir::result<void> made = co_await std::move(work);
    if (!made) co_return made.error();
  }
  std::optional<std::string> record = co_await parts_.output.secure(context);
  if (!record) leave_undone();
  co_return *std::move(record);
} catch (const item_error& refused) {
  co_return attempts_.refusal(context, refused);
} catch (const fatal_error& fatal) {
  shared_.run.give_up(fatal);
  leave_undone();
}

// The limited queue has made all the retries, so a failure is final.
asio::awaitable<weir::result<void>> item_runner::run_held(item_context& context) {
  if (shared_.work.is_paged()) {
    const page_progress stored =
        page_progress::decode(parts_.state->holding().progress(id_of(context.input)));
    if (stored.pages > context.page) {
      context.page = stored.pages;
      context.held_pages = {};
      context.prepared->resume_at(stored.next_page);
    }
  }
  const bool has_succeeded = co_await run_tasks(context);
  if (has_succeeded) co_return weir::result<void>{};
  if (context.ended.status == ending::interrupted) leave_undone();
  co_return weir::fail_permanently(context.ended.error);
}

// Throws `item_error` if the state gives one of its destinations to another item.
asio::awaitable<void> item_runner::check_with_state(item_context& context) {
  if (context.ended.last.number != 0) co_return;
  for (const claimed_destination& each : context.destinations) {
    co_await parts_.destinations.claim_in_state(parts_.state->store, context.input, each);
  }
  if (!parts_.state->take_crashed(context.input)) co_return;
  // Printed before it runs, since the store forgets the crash once the item ends.
  const std::string warning = crash_warning(shared_.work, context.input);
  const printer::writing say = [&](console& to) { to.say(warning); };
  co_await parts_.to.print(say);
}

// A second `run` of the first item's id ends as that does. Its task is called only if that was left undone.
asio::awaitable<void> item_runner::take_first_result(item_context& context) {
  const auto undone = []() -> weir::result<std::string> { leave_undone(); };
  const weir::task_options options{.key = context.key};
  halts::waiter waiting{shared_.halted, context};
  const auto token = asio::bind_cancellation_slot(waiting.slot(), asio::use_awaitable);
  const weir::result<weir::outcome> first =
      co_await parts_.state->queue.run(*context.repeat_of, context.input.text, undone, options, token);
  if (!first) co_return;

  std::optional<stored_outcome> stored = decode(first->record.result);
  if (first->failure) {
    context.ended = {.status = ending::failed, .error = first->failure->message()};
  } else if (stored && stored->notes.has_rows) {
    context.ended = {.status = ending::ok, .last = {.out = std::move(stored->ended.last.out)}};
  } else {
    context.ended = {.status = ending::failed,
                     .error = "it repeats an earlier row, whose result the state does not hold as a row"};
  }
}

asio::awaitable<bool> item_runner::run_tasks(item_context& context) {
  if (parts_.groups.are_used()) co_return co_await run_in_group(context);
  for (;;) {
    const bool has_succeeded = co_await run_task(context);
    if (!has_succeeded || !context.ended.last.next_page) co_return has_succeeded;
    const bool is_kept = co_await parts_.output.take_page(context);
    context.turn_page();
    if (!is_kept) co_return false;
  }
}

asio::awaitable<bool> item_runner::run_in_group(item_context& context) {
  if (!context.input.fault.empty()) throw item_error(context.input.fault);
  const double room = shared_.work.room_for(context.input);
  const std::vector<const item*> items = co_await parts_.groups.join(context, room);
  if (items.empty()) co_return context.ended.status == ending::ok;
  context.prepared = shared_.work.prepare_group(items);
  co_return co_await run_task(context);
}

asio::awaitable<bool> item_runner::run_task(item_context& context) {
  const auto task = [&](weir::attempt& now) { return plain_task(context, now); };
  const weir::item_options owned = options_for(context);
  const weir::task_options options = owned;
  halts::waiter waiting{shared_.halted, context};
  const auto token = asio::bind_cancellation_slot(waiting.slot(), asio::use_awaitable);
  const bool was_in_task = std::exchange(context.is_in_task, false);
  const weir::result<void> ran = co_await parts_.queue.run(task, options, token);
  context.is_in_task = was_in_task;
  if (!ran) conclude(context, ran.error());
  co_return static_cast<bool>(ran);
}

asio::awaitable<weir::result<void>> item_runner::plain_task(item_context& context, weir::attempt& now) try {
  co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation());
  const task_scope scope{context};
  attempts_.begin_task(context);
  co_return co_await attempts_.perform(context, now);
} catch (const item_error& refused) {
  co_return attempts_.refusal(context, refused);
}

bool item_runner::is_held(const item_context& context) const {
  return shared_.work.is_paged() || parts_.groups.are_used() || context.repeat_of;
}

// Later pages go first, so that few items are under way at a time.
weir::item_options item_runner::options_for(const item_context& context) const {
  return {.priority = context.page == 0 ? 0 : 1,
          .key = context.key,
          .cost = context.cost,
          .name = shared_.options.output.trace ? shown_name(shared_.work, context.input) : ""};
}

void item_runner::conclude(item_context& context, const weir::failure& failed) {
  const bool was_called = context.ended.last.number != 0;
  context.conclude(failed);
  if (failed.code() == weir::errc::throttled && !was_called) {
    // The queue refuses all that would have to sit out too long a pause.
    context.ended = {};
    const std::optional<seconds> wait = shared_.told.quota_returns_in(context.key);
    shared_.halted.halt(context, {wait ? "the quota is spent for longer than --max-pause allows"
                                       : "the server has asked for a longer pause than --max-pause allows",
                                  wait});
  } else if (failed.code() == weir::errc::unavailable) {
    const std::string* away = shared_.told.outage_of(context.key);
    if (away == nullptr) return shared_.run.give_up(std::runtime_error{failed.message()});
    shared_.halted.halt(context, {fmt::format("the server has been away for {} (--server-wait): {}",
                                              spoken(shared_.options.limits.server_wait), *away)});
  }
}

void item_runner::skip(item_context& context, const weir::record& found) {
  context.ran_here = false;
  context.waiting.reset();
  shared_.counts.count_skipped(found);
  if (found.state != weir::item_state::succeeded) return;
  if (may_be_unprinted(found.result)) context.waiting.emplace();
  if (found.is_from_earlier_run) shared_.progress.note_earlier_output(found.result);
}

}  // namespace cli
