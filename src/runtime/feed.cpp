#include <weir/detail/feed.hpp>

#include <utility>

#include "runtime/crew.hpp"
#include "runtime/section.hpp"

namespace weir::detail::inline WEIR_ABI {

feed::feed(std::shared_ptr<engine> queue, std::unique_ptr<source> inputs)
    : queue_(std::move(queue)), source_(std::move(inputs)), shape_(source_->shape()) {}

feed::~feed() {
  while (const item* spent = spare_.pop_front()) delete spent;
}

void feed::enrol() noexcept {
  refusal_ = queue_->enrol(*this);
  if (refusal_ || shape_.size == 0) exhaust();
}

void feed::refill() {
  if (is_exhausted_ || is_pulling_ || ticket_ != nullptr || !wants_input()) return;
  if (shape_.is_inert) {
    item& blank = blank_item();
    accept(blank, read_into(blank));
  } else {
    is_pulling_ = true;
    queue_->add_chore(*this);
  }
}

void feed::pull(section& locked) {
  item& blank = blank_item();
  reading read{};
  locked.unlocked(crew::work::may_block, [&] { read = read_into(blank); });
  stop_pulling();
  if (read == reading::loaded && refusal_ && !blank.failed) blank.failed = cause_of(*refusal_);
  accept(blank, read);
}

void feed::stop_pulling() noexcept {
  is_pulling_ = false;
  queue_->end_chore();
}

item& feed::blank_item() {
  if (item* spent = spare_.pop_front()) return *spent;
  item* made = source_->make_item();
  made->watched_by = this;
  return *made;
}

// An element that cannot be read fails its own item. A range that cannot step fails one, and ends.
feed::reading feed::read_into(item& blank) noexcept {
  reading read = reading::broken;
  try {
    if (!source_->advance()) return reading::ended;
    read = reading::loaded;
    source_->load(blank);
  } catch (...) {
    blank.failed = cause_of_current_exception();
  }
  return read;
}

void feed::accept(item& blank, reading read) {
  if (read == reading::ended) {
    spare_.push_front(blank);
  } else {
    blank.index = taken_++;
    ++unsettled_;
    live_.push_back(blank);
    ticket_ = &blank;
    on_taken(blank);
    queue_->submit(blank);
  }
  if (read == reading::loaded && taken_ != shape_.size) return;
  if (read == reading::broken && !refusal_) refusal_ = errc::cancelled;
  input_ended_ = true;
  exhaust();
  on_progress();
}

void feed::exhaust() noexcept {
  is_exhausted_ = true;
  if (list<feed>::is_linked(*this)) list<feed>::remove(*this);
}

void feed::refuse_rest(errc reason) noexcept {
  if (is_exhausted_) return;
  refusal_ = reason;
  exhaust();
  if (list<feed, in_chores>::is_linked(*this)) {
    list<feed, in_chores>::remove(*this);
    stop_pulling();
  }
  on_progress();
}

void feed::cancel_all() noexcept {
  for (item* each = live_.front(); each != nullptr; each = live_.next(*each)) queue_->cancel(*each);
  refuse_rest(errc::cancelled);
}

bool feed::has_untaken(std::size_t index) noexcept {
  if (!refusal_) return false;
  if (shape_.size) return index < *shape_.size;
  try {
    return !input_ended_ && source_->advance();
  } catch (...) {
    input_ended_ = true;
    return true;  // It stands for whatever the range could not give.
  }
}

void feed::recycle(item& spent) noexcept {
  spent.failed = nullptr;
  spent.reset();
  spent.settled.store(false, std::memory_order_relaxed);
  spare_.push_front(spent);
}

void feed::on_begun(task& called) {
  if (&called != ticket_) return;
  ticket_ = nullptr;
  refill();
}

void feed::on_settled(task& settled) {
  --unsettled_;
  const bool was_ticket = &settled == ticket_;
  if (was_ticket) ticket_ = nullptr;
  on_result(static_cast<item&>(settled));
  if (was_ticket) refill();
  on_progress();
}

}  // namespace weir::detail::inline WEIR_ABI
