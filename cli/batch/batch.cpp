#include "batch/batch.hpp"

#include <utility>

#include <asio/co_spawn.hpp>

#include "batch/limits.hpp"
#include "output/output_file.hpp"
#include "state/location.hpp"

namespace cli {
namespace {

constexpr std::chrono::milliseconds tick_interval{100};
constexpr std::chrono::seconds checkpoint_interval{2};

bool could_start_other_keys(const weir::queue_stats& queue) {
  return queue.held_by == weir::hold::key || queue.held_by == weir::hold::backoff ||
         queue.held_by == weir::hold::shared;
}

}  // namespace

batch::batch(const batch_options& options, batch_parts parts)
    : options_(options),
      parts_(std::move(parts)),
      queue_(parts_.loop, queue_options()),
      state_(open_state()),
      feed_(parts_.reader, parts_.to),
      window_(parts_.loop, options),
      backlog_((std::int64_t{2} * share_of_key(options.limits)) + 8),
      checker_(options, parts_.work, parts_.templates,
               parts_.rows != nullptr && parts_.rows->has_row_for_each_item() && !parts_.work.is_paged(),
               parts_.reader.input()),
      monitor_(options, parts_.work, counts_, *watch_, parts_.reader, parts_.to),
      control_(
          parts_.to, [this] { start_nothing_more(); }, [this] { queue_.cancel(); }),
      notices_(options, parts_.work, parts_.to),
      halts_(options, parts_.work, queue_, control_, parts_.to, counts_),
      opening_(parts_.loop),
      groups_(group_size(options)),
      output_(options, parts_.work, parts_.rows, parts_.to, state_.get(), control_),
      runner_({{options, parts_.work, parts_.rows, state_ ? &state_->store : nullptr, control_, halts_,
                opening_, monitor_, notices_, counts_},
               queue_,
               state_.get(),
               checker_.destinations(),
               groups_,
               output_,
               parts_.to}),
      checkpoint_taken_(parts_.loop) {
  parts_.to.on_lost = [this](const fatal_error& lost) { control_.give_up(lost); };
}

asio::awaitable<exit_code> batch::run(signals& received) {
  spawn(control_.handle_signals(received));
  spawn(keep_ticking());
  // A shared limit is the same for all its queues.
  if (parts_.work.may_state_quotas() && !options_.limits.share) {
    spawn(opening_.open(queue_, options_.limits.jobs));
  }
  if (state_) spawn(keep_taking_checkpoints());
  try {
    co_await read_input();
  } catch (const std::exception& unreadable) {
    control_.note_fatal(unreadable);
  }
  groups_.note_end_of_input();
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
  const input_start start = parts_.reader.start();
  co_await output_.begin(start);
  while (!items.empty()) {
    counts_.read += items.size();
    for (item& input : items) {
      if (control_.is_winding_down()) co_return;
      item_context context = check_item(std::move(input));
      co_await admit(std::move(context));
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
  checker_.identify_rows_by(layout.first_header, layout.header);
  co_await write_layout(state_->store, layout);
}

item_context batch::check_item(item input) {
  item_context context = checker_.check(std::move(input));
  if (!context.ran_here) {
    ++counts_.repeats;
    monitor_.note_repeat(context.input);
    return context;
  }
  if (!context.key.empty()) window_.widen();
  if (!state_) return context;
  if (state_->results) state_->results->note_read(context.input);
  for (const claimed_destination& each : context.destinations) {
    if (each.place.is_file) state_->sync.add_filesystem_of(each.folder);
  }
  return context;
}

// Reading goes on past a key that has its share of the window only while other keys could use the slots.
asio::awaitable<void> batch::admit(item_context context) {
  while (!control_.is_winding_down()) {
    if (!belongs_in_backlog(context.key)) {
      if (!window_.is_full(output_.behind_slow_item())) co_return enter(std::move(context));
    } else if (!backlog_.is_full() && could_start_other_keys(queue_.stats())) {
      co_return backlog_.push(context);
    }
    is_reader_blocked_ = true;
    co_await window_.change();
    is_reader_blocked_ = false;
  }
}

// Under `-k`, later items could not be printed anyway.
bool batch::belongs_in_backlog(const std::string& key) const {
  if (key.empty() || output_.keeps_order()) return false;
  return backlog_.holds(key) || (window_.is_half_full() && backlog_.has_share(key));
}

void batch::enter(item_context context) {
  window_.enter(context.input);
  backlog_.note_entered(context.key);
  groups_.expect(context);
  spawn(process_item(std::move(context)));
}

asio::awaitable<void> batch::process_item(item_context context) {
  if (context.ran_here) co_await runner_.run(context);
  groups_.leave(context);
  window_.note_change();
  co_await output_.print_in_turn(context);
  if (context.ran_here && (context.is_printed || context.waiting)) {
    counts_.count(context.ended);
    if (context.ended.is_failure() && !context.ended.was_left) {
      counts_.failures.add(context.ended.error, shown_name(parts_.work, context.input));
    }
  }

  const std::string& key = context.key;
  backlog_.note_left(key);
  while (backlog_.holds(key) && !control_.is_winding_down() &&
         !(window_.is_half_full() && backlog_.has_share(key))) {
    item_context next = backlog_.pop(key);
    checker_.claim_destinations(next);
    enter(std::move(next));
  }
  window_.leave(context.input);
}

asio::awaitable<void> batch::finish_output() try {
  have_items_ended_ = true;
  while (is_taking_checkpoint_) co_await checkpoint_taken_.wait();
  co_await output_.finish();
  if (parts_.rows == nullptr) co_return;
  for (std::string& note : parts_.rows->closing_notes()) parts_.to.say(std::move(note));
} catch (const std::exception& fatal) {
  control_.note_fatal(fatal);
}

asio::awaitable<void> batch::keep_ticking() {
  wakeup timer{parts_.loop};
  for (;;) {
    co_await timer.wait(clock::now() + tick_interval);
    if (control_.is_winding_down()) queue_.clear();  // Running items may have failed, and wait to retry.
    halts_.dismiss_waiters();
    groups_.tick(!is_reader_blocked_);
    window_.note_change();
    monitor_.tick(queue_, control_.is_winding_down());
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
  if (options_.limits.share) options.shared = open_limit(*options_.limits.share, redis_options());
  options.fair_keys = options_.limits.per || options_.kind() == work_kind::http;
  options.on_event = listener_for(options_.output, watch_);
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
  if (!options_.state && options_.output.results) {
    output_file results{*options_.output.results};
    if (results.size() != 0) {
      results.refuse("it is not empty; remove it, or add the --state that it was written with");
    }
    results.become_output(0);
  }
  if (!options_.state) return nullptr;
  return std::make_unique<batch_state>(options_, redis_options(), parts_.loop, queue_, parts_.work,
                                       [this](std::string notice) { parts_.to.say(std::move(notice)); });
}

void batch::start_nothing_more() {
  parts_.reader.interrupt();
  queue_.pause();
  queue_.close();
  if (state_) state_->stop(parts_.loop);
  groups_.close();
  queue_.clear();
}

void batch::spawn(asio::awaitable<void> work) const {
  asio::co_spawn(parts_.loop, std::move(work), [](const std::exception_ptr& thrown) {
    if (thrown) std::rethrow_exception(thrown);
  });
}

}  // namespace cli
