// One item's way through a batch.

#include <utility>

#include "batch/batch.hpp"
#include "output/item_output.hpp"

namespace cli {
namespace {

// Ends a task so that its item is neither retried nor recorded as failed.
[[noreturn]] void leave_undone() { throw weir::error(weir::errc::cancelled); }

}  // namespace

asio::awaitable<void> batch::see_through(item input) {
  passage way{std::move(input)};
  try {
    if (parts_.per) way.key = '=' + parts_.per->expand(way.input);  // An empty key would be none.
  } catch (const item_error& refused) {
    way.input.fault = refused.what();
  }

  if (state_) {
    co_await run_unless_done(way);
  } else {
    co_await run_plainly(way);
  }
  way.prepared.reset();
  window_.note_ended();
  halt_if_due();

  co_await print_in_turn(way);
  window_.leave(way.input);
}

asio::awaitable<void> batch::run_plainly(passage& way) {
  const auto task = [&](std::stop_token stop) { return make_attempt(way, std::move(stop)); };
  const weir::result<void> ran = co_await queue_.run(task, {.key = way.key});
  if (!ran) conclude(way, ran.error());
}

asio::awaitable<void> batch::run_unless_done(passage& way) {
  const auto task = [&](std::stop_token stop) { return attempt_and_secure(way, std::move(stop)); };
  const weir::result<weir::outcome> ran =
      co_await state_->queue.run(id_of(way.input), way.input.text, task, {.key = way.key});
  const bool has_killed_workers =
      ran && ran->failure && ran->record.crashes != 0;  // Then it is ours to report.
  if (ran && !ran->ran_here && !has_killed_workers) co_return count_skipped(way, ran->record);
  if (ran && ran->ran_here && ran->record.crashes != 0 && state_->is_shared) {
    parts_.to.say(repeat_warning(way.input.text));
  }
  if (ran && !ran->failure) co_return;

  conclude(way, ran ? *ran->failure : ran.error());
  try {
    if (way.has_outcome()) co_await state_->note(way.input, way.ended);
  } catch (const weir::error& unwritable) {
    control_.give_up(unwritable);
  }
}

asio::awaitable<weir::result<void>> batch::make_attempt(passage& way, std::stop_token stop) {
  co_await asio::this_coro::reset_cancellation_state(asio::disable_cancellation());
  halt_if_due();
  if (control_.is_winding_down()) leave_undone();

  weir::result<void> made;
  ++counts_.running;
  try {
    if (!way.prepared) way.prepared = prepare_item(parts_.work, way.input);
    way.begin_attempt();
    made = co_await way.prepared->perform(way.ended.last, std::move(stop));
    way.end_attempt(made);
  } catch (const item_error& refused) {
    made = weir::fail_permanently(refused.what());
  } catch (const std::exception& fatal) {
    --counts_.running;
    way.ended = {};
    control_.note_fatal(fatal);
    control_.wind_down();
    leave_undone();
  }
  --counts_.running;

  if (way.ended.last.was_throttled) {
    ++counts_.throttles;
    monitor_.note_throttle(way.ended.last, way.key.empty() ? "" : std::string_view{way.key}.substr(1));
  }
  co_return made;
}

// An item counts as done only once its output is printed or, out of turn, kept in the state.
asio::awaitable<weir::result<std::string>> batch::attempt_and_secure(passage& way, std::stop_token stop) {
  const weir::result<void> made = co_await make_attempt(way, std::move(stop));
  if (!made) co_return made.error();
  if (order_.is_turn_of(way.input.number) && !order_.has_gap()) {
    co_await print(way);
    if (!way.is_printed) leave_undone();
  } else {
    way.kept = co_await state_->keeper.keep(way.input, way.ended);
  }
  co_return encode(way.ended, way.kept);
}

void batch::conclude(passage& way, const weir::failure& failed) {
  way.conclude(failed);
  if (failed.code() == weir::errc::unavailable) control_.give_up(std::runtime_error{failed.message()});
}

void batch::count_skipped(passage& way, const weir::record& found) {
  way.ran_here = false;
  way.kept.reset();
  if (found.state == weir::item_state::failed) {
    ++counts_.already_failed;
    return;
  }
  ++counts_.already_done;
  if (found.is_from_earlier_run) ++counts_.done_earlier;
  if (may_be_unprinted(found.result)) way.kept.emplace();
}

asio::awaitable<void> batch::print_in_turn(passage& way) {
  if (!order_.is_turn_of(way.input.number)) co_await order_.wait_for_turn(way.input.number);
  // The turn is held meanwhile, so that a crash finds at most one item printed and not yet marked so.
  if (way.kept && !order_.has_gap()) co_await print_kept(way);
  if (way.ran_here && way.ended.status == ending::interrupted) order_.note_gap();
  order_.pass_turn();
  if (!way.ran_here || !way.has_outcome()) co_return;
  if (!way.is_printed && !way.kept) co_await print(way);
  if (way.is_printed || way.kept) counts_.count(way.ended);
}

asio::awaitable<void> batch::print_kept(passage& way) try {
  const std::function<bool()> gives_up = [this] { return control_.is_winding_down(); };
  if (way.ran_here) {
    const bool is_ours = co_await state_->keeper.is_still_ours(way.input, gives_up);
    if (!is_ours) co_return;
  } else {
    way.kept = co_await state_->keeper.recover(way.input, way.ended, gives_up);
    if (!way.kept) co_return;
  }
  co_await print(way);
  if (way.is_printed) co_await state_->keeper.note_printed(way.input, way.ended, *way.kept);
} catch (const std::exception& fatal) {
  control_.give_up(fatal);
}

asio::awaitable<void> batch::print(passage& way) {
  const attempt& last = way.ended.last;
  const bool is_silent =
      way.ended.status == ending::ok && !options_.output.is_json && last.out.empty() && last.err.empty();
  const printer::writing write = [&](console& to) {
    write_outcome(to, options_.output, options_.kind(), way.input.text, way.ended);
  };
  way.is_printed = is_silent;
  if (!is_silent) way.is_printed = co_await parts_.to.print(write);
}

}  // namespace cli
