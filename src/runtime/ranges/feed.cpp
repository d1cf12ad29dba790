#include <weir/detail/feed.hpp>

#include <algorithm>
#include <utility>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

// How many uncalled items a feed keeps in the queue where they may pass one another.
constexpr std::size_t look_ahead_for_options = 1024;
// And under a shared limit, so that one round trip can ask for many grants.
constexpr std::int64_t look_ahead_when_shared = 64;

[[gnu::noinline]] void add_with_options(queue_state& state, range_item& item) {
  state.add(item, item.options(), arrival::as_part_of_a_range);
}

}  // namespace

feed::feed(std::shared_ptr<engine> queue, std::unique_ptr<source> inputs)
    : queue_(std::move(queue)), source_(std::move(inputs)), shape_(source_->shape()) {
  if (shape_.is_stream) stop_fetching_ = {};
}

feed::~feed() {
  while (const range_item* unused = spare_.pop_front()) delete unused;
}

void feed::open(queue_state& state) noexcept {
  is_shared_ = static_cast<bool>(queue_->options().shared);
  refusal_ = state.add_feed(*this);
  if (refusal_ || shape_.size == 0) stop_taking(state);
}

void feed::refill(queue_state& state, bool may_read_now) {
  const auto has_enough = [&] {
    return uncalled_ != 0 && !((shape_.has_options || is_shared_) && looks_further(state));
  };
  while (!has_enough() && !takes_no_more_ && reading_ == nullptr && wants_input(state)) {
    range_item* blank = spare_.pop_front();
    if (blank == nullptr) {
      blank = source_->make_item();
      blank->observer = this;
      blank->is_reusable = reuses_items_at_once_;
    }
    if (shape_.runs_no_user_code && may_read_now) {
      add_item(state, *blank, read_into(*blank));
    } else {
      reading_ = blank;
      state.request_read(*this);
    }
  }
}

bool feed::looks_further(queue_state& state) const noexcept {
  if (shape_.has_options && state.core().is_held_only_by_keys()) return true;
  if (live_.back()->state == phase::awaiting_room) return false;
  if (shape_.has_options && shape_.is_multi_pass) return uncalled_ < look_ahead_for_options;
  return is_shared_ && std::cmp_less(uncalled_, std::min(state.core().limit(), look_ahead_when_shared));
}

bool feed::read_input() noexcept {
  if (reading_ == nullptr) {
    source_->close(
        [this, queue = queue_] { queue->update([&](queue_state& state) { end_closing(state); }); });
    return false;
  }
  if (!shape_.is_stream) {
    last_read_ = read_into(*reading_);
    return true;
  }
  source_->fetch(stop_fetching_.get_token(), [this, queue = queue_] {
    last_read_ = read_into(*reading_);
    queue->update([&](queue_state& state) { add_read_input(state); });
  });
  return false;
}

void feed::add_read_input(queue_state& state) {
  range_item& read = *std::exchange(reading_, nullptr);
  state.end_read();
  if (last_read_ == read_result::loaded && refusal_ && !read.failed) read.failed = cause_of(*refusal_);
  add_item(state, read, last_read_);
  if (!is_closing_) return refill(state);
  state.request_read(*this);
  if (state.is_shut_down()) state.take_read()->end_closing(state);
}

void feed::end_closing(queue_state& state) noexcept {
  is_closing_ = false;
  state.end_read();
  on_progress(state);
}

// An element that cannot be read fails its own item. A range that cannot step fails one item, and ends.
feed::read_result feed::read_into(range_item& blank) noexcept {
  read_result read = read_result::broken;
  try {
    if (!source_->advance()) return read_result::ended;
    read = read_result::loaded;
    source_->load(blank);
  } catch (...) {
    blank.failed = cause_of_current_exception();
  }
  return read;
}

void feed::add_item(queue_state& state, range_item& item, read_result read) {
  if (read == read_result::ended) {
    spare_.push_front(item);
  } else {
    if (!shape_.is_stream) item.index = taken_;
    next_index_ = std::max(next_index_, item.index + 1);
    ++taken_;
    ++unsettled_;
    live_.push_back(item);
    item.is_uncalled = true;
    ++uncalled_;
    on_taken(item);
    if (shape_.has_options) {
      add_with_options(state, item);
    } else {
      state.add(item, {}, arrival::as_part_of_a_range);
    }
  }
  if (read == read_result::loaded && taken_ != shape_.size) return;
  if (read == read_result::broken && !refusal_) refusal_ = errc::cancelled;
  has_input_ended_ = true;
  stop_taking(state);
  on_progress(state);
}

void feed::stop_taking(queue_state& state) noexcept {
  takes_no_more_ = true;
  if (list<feed>::is_linked(*this)) state.remove_feed(*this);
}

void feed::refuse_rest(queue_state& state, errc reason) noexcept {
  if (takes_no_more_) return;
  refusal_ = reason;
  stop_taking(state);
  if (list<feed, in_due_reads>::is_linked(*this)) {
    list<feed, in_due_reads>::remove(*this);
    spare_.push_front(*std::exchange(reading_, nullptr));
    state.end_read();
  } else if (is_reading() && shape_.is_stream) {
    state.pending.stop({stop_fetching_, nullptr, 0});
  }
  is_closing_ = shape_.owns_stream && !state.is_shut_down();
  if (is_closing_ && reading_ == nullptr) state.request_read(*this);  // Otherwise after that read.
  on_progress(state);
}

void feed::cancel_all(queue_state& state) noexcept {
  for (range_item* each = live_.front(); each != nullptr; each = live_.next(*each)) state.cancel(*each);
  refuse_rest(state, errc::cancelled);
}

bool feed::has_untaken(std::size_t index) noexcept {
  if (!refusal_) return false;
  if (shape_.size) return index < *shape_.size;
  try {
    return !has_input_ended_ && source_->advance();
  } catch (...) {
    has_input_ended_ = true;
    return true;  // It stands for whatever the range could not give.
  }
}

void feed::recycle(range_item& done) noexcept {
  done.renew();
  done.failed = nullptr;
  done.value_stands = false;
  done.settled.store(false, std::memory_order_relaxed);
  spare_.push_front(done);
}

void feed::on_begun(queue_state& state, task& called) {
  if (!std::exchange(static_cast<range_item&>(called).is_uncalled, false)) return;
  --uncalled_;
  refill(state);
}

task* feed::swap_with_next(queue_state& state, task& succeeded) noexcept {
  range_item& next = *live_.back();
  const bool has_more = !takes_no_more_ && taken_ + 1 < *shape_.size;  // The last ends the feed as usual.
  if (!has_more || !next.is_uncalled || !state.core().try_swap(succeeded, next)) return nullptr;
  auto& reused = static_cast<range_item&>(succeeded);
  next.is_uncalled = false;
  reused.is_uncalled = true;
  reused.value_stands = false;
  reused.index = taken_;
  next_index_ = ++taken_;
  list<range_item>::remove(reused);
  live_.push_back(reused);
  [[maybe_unused]] const read_result read = read_into(reused);
  WEIR_ASSERT(read == read_result::loaded && !reused.failed);
  on_taken(reused);
  return &next;
}

void feed::on_settled(queue_state& state, task& settled) {
  --unsettled_;
  const bool was_uncalled = std::exchange(static_cast<range_item&>(settled).is_uncalled, false);
  if (was_uncalled) --uncalled_;
  on_result(state, static_cast<range_item&>(settled));
  // Inputs may be failing uncalled one after another. A runner lets other handlers in between.
  if (was_uncalled) refill(state, false);
  on_progress(state);
}

}  // namespace weir::detail::inline WEIR_ABI
