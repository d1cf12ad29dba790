// A batch as a whole: its beginning, its reading and its end.

#include "batch/batch.hpp"

#include <utility>

#include <asio/bind_executor.hpp>
#include <asio/co_spawn.hpp>

#include "batch/limits.hpp"
#include "state/location.hpp"

namespace cli {

batch::batch(const batch_options& options, batch_parts parts)
    : options_(options),
      parts_(std::move(parts)),
      queue_(parts_.loop, queue_options()),
      feed_(parts_.reader, parts_.to),
      window_(parts_.loop, options),
      order_(options.output.keeps_order),
      monitor_(options, counts_, parts_.reader, parts_.to),
      control_(parts_.to, [this] { hold(); }, [this] { queue_.cancel(); }) {
  if (options.state) state_.emplace(options, redis_options(), queue_);
  parts_.to.on_lost = [this](const fatal_error& lost) { control_.give_up(lost); };
}

asio::awaitable<exit_code> batch::run(signals& received) {
  spawn(control_.answer(received));
  spawn(keep_watch());
  try {
    co_await read_input();
  } catch (const std::exception& unreadable) {
    control_.note_fatal(unreadable);
  }
  while (!window_.is_empty()) co_await window_.change();

  monitor_.close(control_.has_met_fatal_error());
  const printer::writing all_before = &console::flush;
  co_await parts_.to.print(all_before);
  co_return control_.code().value_or(counts_.is_all_done() ? exit_code::success : exit_code::some_failed);
}

asio::awaitable<void> batch::read_input() {
  std::vector<item> items = co_await feed_.next();
  if (state_ && !items.empty()) co_await state_->note_layout(parts_.format, parts_.reader.header());
  while (!items.empty()) {
    counts_.read += items.size();
    for (item& input : items) {
      while (window_.is_full(order_.behind_slow_item())) co_await window_.change();
      if (control_.is_winding_down()) co_return;
      window_.enter(input);
      spawn(see_through(std::move(input)));
    }
    items = co_await feed_.next();
  }
  counts_.has_read_all = !control_.is_winding_down();
}

asio::awaitable<void> batch::keep_watch() {
  wakeup timer{parts_.loop};
  for (;;) {
    co_await timer.wait(clock::now() + std::chrono::milliseconds{100});
    if (control_.is_winding_down()) queue_.clear();  // Of items that have come back for a retry since.
    monitor_.tick(queue_.stats(), control_.is_winding_down());
  }
}

weir::queue_options batch::queue_options() {
  weir::queue_options options = queue_options_for(options_.limits);
  if (options_.limits.share) options.shared = weir::redis_limit(*options_.limits.share, redis_options());
  return options;
}

weir::redis_options batch::redis_options() {
  weir::redis_options options = redis_options_for(options_.redis);
  options.on_notice = [loop = parts_.loop, &to = parts_.to](std::string_view notice) {
    asio::post(loop, [&to, text = std::string{notice}] { to.say(text); });
  };
  return options;
}

// By the queue's own counts, which are updated before a failed item's slot goes to the next.
void batch::halt_if_due() {
  if (!options_.limits.halt || control_.is_winding_down()) return;
  const weir::queue_stats totals = queue_.stats();
  if (std::cmp_less(totals.failed + totals.timed_out, *options_.limits.halt)) return;
  control_.wind_down();
  counts_.was_halted = true;
}

void batch::hold() {
  parts_.reader.interrupt();
  queue_.pause();
  queue_.close();
  // Each item's own `run` reports how it ended.
  if (state_) {
    state_->queue.stop(asio::bind_executor(parts_.loop, [](const std::exception_ptr& /*unused*/) {}));
  }
  queue_.clear();
}

void batch::spawn(asio::awaitable<void> work) const {
  asio::co_spawn(parts_.loop, std::move(work), [](const std::exception_ptr& thrown) {
    if (thrown) std::rethrow_exception(thrown);
  });
}

}  // namespace cli
