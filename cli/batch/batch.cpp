#include "batch/batch.hpp"

#include <utility>

#include <asio/bind_executor.hpp>
#include <asio/co_spawn.hpp>

#include "batch/limits.hpp"
#include "state/location.hpp"

namespace cli {
namespace {

constexpr std::chrono::milliseconds tick_interval{100};
constexpr std::chrono::seconds checkpoint_interval{2};

}  // namespace

batch::batch(const batch_options& options, batch_parts parts)
    : options_(options),
      parts_(std::move(parts)),
      queue_(parts_.loop, queue_options()),
      state_(open_state()),
      feed_(parts_.reader, parts_.to),
      window_(parts_.loop, options),
      destinations_(options, parts_.work, parts_.reader.input()),
      monitor_(options, counts_, parts_.reader, parts_.to),
      control_(
          parts_.to, [this] { start_nothing_more(); }, [this] { queue_.cancel(); }),
      output_(options, parts_.work, parts_.to, state_.get(), control_),
      runner_({options, parts_.work, queue_, state_.get(), destinations_, output_, parts_.to, control_,
               monitor_, counts_}),
      checkpoint_taken_(parts_.loop) {
  parts_.to.on_lost = [this](const fatal_error& lost) { control_.give_up(lost); };
}

asio::awaitable<exit_code> batch::run(signals& received) {
  spawn(control_.handle_signals(received));
  spawn(keep_ticking());
  if (state_) spawn(keep_taking_checkpoints());
  try {
    co_await read_input();
  } catch (const std::exception& unreadable) {
    control_.note_fatal(unreadable);
  }
  while (!window_.is_empty()) co_await window_.change();
  co_await finish_output();

  monitor_.close(control_.has_met_fatal_error());
  const printer::writing flush = &console::flush;
  co_await parts_.to.print(flush);
  co_return control_.code().value_or(counts_.is_all_done() ? exit_code::success : exit_code::some_failed);
}

asio::awaitable<void> batch::read_input() {
  std::vector<item> items = co_await feed_.next();
  if (state_ && !items.empty()) co_await adopt_layout();
  while (!items.empty()) {
    counts_.read += items.size();
    for (item& input : items) {
      while (window_.is_full(output_.behind_slow_item())) co_await window_.change();
      if (control_.is_winding_down()) co_return;
      item_context context = check_item(std::move(input));
      window_.enter(context.input);
      spawn(process_item(std::move(context)));
    }
    items = co_await feed_.next();
  }
  counts_.has_read_all = !control_.is_winding_down();
}

asio::awaitable<void> batch::adopt_layout() {
  stored_layout& layout = state_->layout;
  layout.header = parts_.reader.header();
  layout.separator.assign(1, parts_.format == input_format::null_separated ? '\0' : '\n');
  if (layout.first_header.empty()) layout.first_header = layout.header;
  repeats_.identify_rows_by(layout.first_header, layout.header);
  co_await write_layout(state_->store, layout);
}

item_context batch::check_item(item input) {
  item_context context{std::move(input)};
  if (state_ && repeats_.is_repeat(context.input)) {
    context.ran_here = false;
    ++counts_.repeats;
    monitor_.note_repeat(parts_.work, context.input);
    return context;
  }
  try {
    if (parts_.per) context.key = '=' + parts_.per->expand(context.input);  // An empty key would be none.
  } catch (const item_error& refused) {
    context.input.fault = refused.what();
  }
  context.destinations = destinations_.claim(context.input);
  for (const claimed_destination& each : context.destinations) {
    if (state_ && each.place.is_file) state_->sync.add_filesystem_of(each.folder);
  }
  return context;
}

asio::awaitable<void> batch::process_item(item_context context) {
  if (context.ran_here) co_await runner_.run(context);
  window_.note_ended();
  co_await output_.print_in_turn(context);
  if (context.ran_here && (context.is_printed || context.waiting)) counts_.count(context.ended);
  window_.leave(context.input);
}

asio::awaitable<void> batch::finish_output() try {
  have_items_ended_ = true;
  while (is_taking_checkpoint_) co_await checkpoint_taken_.wait();
  co_await output_.finish();
  if (state_) co_await state_->sync.finish();
} catch (const std::exception& fatal) {
  control_.note_fatal(fatal);
}

asio::awaitable<void> batch::keep_ticking() {
  wakeup timer{parts_.loop};
  for (;;) {
    co_await timer.wait(clock::now() + tick_interval);
    if (control_.is_winding_down()) queue_.clear();  // Running items may have failed, and wait to retry.
    monitor_.tick(queue_.stats(), control_.is_winding_down());
  }
}

asio::awaitable<void> batch::keep_taking_checkpoints() {
  wakeup timer{parts_.loop};
  for (;;) {
    co_await timer.wait(clock::now() + checkpoint_interval);
    if (have_items_ended_) co_return;
    is_taking_checkpoint_ = true;
    try {
      co_await state_->sync.take_checkpoint();
    } catch (const std::exception& fatal) {
      control_.give_up(fatal);
    }
    is_taking_checkpoint_ = false;
    checkpoint_taken_.notify();
  }
}

weir::queue_options batch::queue_options() {
  weir::queue_options options = queue_options_for(options_.limits);
  if (options_.limits.timeout && !parts_.work.times_itself()) options.timeout = *options_.limits.timeout;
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

std::unique_ptr<batch_state> batch::open_state() {
  if (!options_.state) return nullptr;
  return std::make_unique<batch_state>(options_, redis_options(), queue_, parts_.work,
                                       [this](std::string notice) { parts_.to.say(std::move(notice)); });
}

void batch::start_nothing_more() {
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
