#include "runtime/ranges/stream_feed.hpp"

#include <utility>

#include "runtime/unobserved.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

// The default window is twice the limit, and stretches to the larger of these.
constexpr std::int64_t most_stretched_items = 1000;
constexpr std::int64_t most_stretched_limits = 100;

}  // namespace

stream_feed::stream_feed(std::shared_ptr<engine> queue, std::unique_ptr<source> inputs,
                         const stream_options& options)
    : feed(std::move(queue), std::move(inputs)), options_(options) {
  queue_->update([&](queue_state& state) { open(state); });
}

void stream_feed::add_reader(queue_state& state, item_wait& reader) {
  has_started_ = true;
  readers_.push_back(reader);
  refill(state);
  on_progress(state);
}

void stream_feed::put_back(queue_state& state, range_item& unread) {
  readable_.push_front(unread);
  ++readable_count_;
  on_progress(state);
}

void stream_feed::note_read(queue_state& state, range_item& read) {
  --unread_;
  recycle(read);
  refill(state);
}

void stream_feed::stop(queue_state& state, operation* stopper) {
  is_stopped_ = true;
  self_ = shared_from_this();
  if (stopper != nullptr) stoppers_.push_back(*stopper);
  cancel_all(state);
  on_progress(state);
}

dependency stream_feed::next_result_needs() const noexcept {
  if (options_.ordered) return {live_.front()};
  if (is_reading()) return {};
  return {live_.back(), live_.back() == live_.front()};
}

bool stream_feed::wants_input(queue_state& state) const noexcept {
  if (!has_started_) return false;
  if (options_.window) return unread_ < *options_.window;
  const std::int64_t limit = state.core().limit();  // Divided, not multiplied, since it may be huge.
  if (unread_ / 2 < limit) return true;
  const bool may_stretch = unread_ < most_stretched_items || unread_ / most_stretched_limits < limit;
  const bool is_held_up = delayed_ != 0 || (has_options() && state.core().is_held_only_by_keys());
  return is_held_up && may_stretch && readable_count_ / 2 < limit;
}

void stream_feed::on_requeued(queue_state& state, task& failed) {
  if (!std::exchange(static_cast<range_item&>(failed).is_delayed, true)) ++delayed_;
  refill(state);
}

void stream_feed::on_result(queue_state& /*state*/, range_item& settled) {
  if (std::exchange(settled.is_delayed, false)) --delayed_;
  if (!options_.ordered) return make_readable(settled);
  while (!live_.empty() && live_.front()->settled) make_readable(*live_.front());
}

void stream_feed::make_readable(range_item& settled) noexcept {
  list<range_item>::remove(settled);
  readable_.push_back(settled);
  ++readable_count_;
}

void stream_feed::on_progress(queue_state& state) {
  while (!readers_.empty() && (is_stopped_ || !readable_.empty() || is_drained())) {
    auto& reader = static_cast<item_wait&>(*readers_.front());
    if (!is_stopped_) serve(reader);
    state.wake(reader);
  }
  if (!self_ || !is_drained()) return;
  while (operation* stopper = stoppers_.front()) state.wake(*stopper);
  state.pending.release(std::move(self_));
}

void stream_feed::serve(item_wait& reader) noexcept {
  reader.assigned_ = readable_.pop_front();
  if (reader.assigned_ != nullptr) {
    --readable_count_;
  } else if (refusal_ && (shape_.size || refused_ == 0)) {
    // A range without a size may be endless, so one refused item stands for all the rest of it.
    reader.untaken_index_ = next_index_ + refused_++;
  }
}

void stream_feed::drop_unread() noexcept {
  list<range_item> unread;
  queue_->update([&](queue_state& /*state*/) { unread.splice(readable_); });
  drop(unread);
}

void stream_feed::drop(list<range_item>& unread) const noexcept {
  while (const std::unique_ptr<range_item> each{unread.pop_front()}) {
    if (each->failed && each->failed->code != errc::cancelled) {
      report_unobserved(queue_->options(), each->failed);
    }
  }
}

}  // namespace weir::detail::inline WEIR_ABI
