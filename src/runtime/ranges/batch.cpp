#include <weir/detail/batch.hpp>

#include <algorithm>
#include <string>
#include <utility>

#include "runtime/make_engine.hpp"
#include "runtime/own_threads.hpp"

namespace weir::detail::inline WEIR_ABI {

batch::batch(batch_plan plan, std::unique_ptr<source> inputs)
    : operation(plan.queue, on_cancel::stops_borrowing_tasks),
      feed(plan.queue, std::move(inputs)),
      fails_fast_(plan.options.fail_fast),
      own_limit_(std::max<std::int64_t>(plan.limit, 1)) {
  reuses_items_at_once_ = shape_.size && shape_.runs_no_user_code && !shape_.has_tasks_as_inputs;
}

batch::~batch() = default;

void batch::prepare(const asio::any_io_executor& of_caller) {
  if (engine_) return;
  queue_options options{.limit = own_limit_};
  if (of_caller) {
    engine_ = make_engine(of_caller, std::move(options));
  } else {
    threads_ = std::make_shared<own_threads>(std::move(options));
    engine_ = threads_->queue();
  }
  queue_ = engine_;
}

void batch::begin() noexcept {
  engine_->update([&](queue_state& state) {
    state.suspend(*this);
    open(state);
    refill(state);
    on_progress(state);
  });
}

void batch::cancel() noexcept {
  engine_->update([&](queue_state& state) {
    if (is_suspended) cancel_all(state);
  });
}

frame_use batch::use_of_frame() const noexcept {
  return {this, is_reading() && !shape_.is_stream, shape_.lends_elements};
}

void batch::on_result(queue_state& state, range_item& settled) {
  list<range_item>::remove(settled);
  if (settled.failed && fails_fast_) return stop_after(state, settled);
  recycle(settled);
}

void batch::stop_after(queue_state& state, range_item& failed) {
  fails_fast_ = false;
  first_failure_ = failed.failed;
  first_failed_index_ = failed.index;
  recycle(failed);
  cancel_all(state);
}

void batch::on_progress(queue_state& state) {
  if (is_drained() && is_suspended) state.wake(*this);
}

std::size_t batch::close_input() noexcept {
  std::size_t untaken = 0;
  if (shape_.size) {
    untaken = has_untaken(taken_) ? *shape_.size - taken_ : 0;
  } else {
    while (has_untaken(taken_ + untaken)) ++untaken;
  }
  source_.reset();
  if (untaken != 0) engine_->update([&](queue_state& state) { state.count_outcome(refusal_, untaken); });
  return untaken;
}

cause_ptr batch::reason_for_cancelling() const {
  if (!first_failure_ || first_failure_->code == errc::cancelled) return nullptr;
  return cause_of(errc::cancelled, "cancelled because input " + std::to_string(first_failed_index_) +
                                       " failed: " + access::make<failure>(first_failure_).message());
}

}  // namespace weir::detail::inline WEIR_ABI
