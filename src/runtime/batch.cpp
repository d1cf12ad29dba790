#include <weir/detail/batch.hpp>

#include <algorithm>

#include "runtime/crew.hpp"
#include "runtime/section.hpp"

namespace weir::detail::inline WEIR_ABI {

batch::batch(batch_plan plan, std::unique_ptr<source> inputs)
    : operation(plan.queue, on_cancel::stops_borrowing_tasks),
      feed(plan.queue, std::move(inputs)),
      fails_fast_(plan.options.fail_fast),
      own_limit_(std::max<std::int64_t>(plan.limit, 1)) {}

batch::~batch() = default;

void batch::prepare(const asio::any_io_executor& of_caller) {
  if (engine_) return;
  queue_options options{.limit = own_limit_};
  if (of_caller) {
    engine_ = engine::make(of_caller, std::move(options));
  } else {
    own_threads_ = std::make_shared<crew_lease>(std::move(options));
    engine_ = own_threads_->queue();
  }
  queue_ = engine_;
}

void batch::begin() noexcept {
  const section locked{*engine_};
  engine_->suspend(*this);
  enrol();
  refill();
  on_progress();
}

void batch::cancel() noexcept {
  const section locked{*engine_};
  if (is_suspended) cancel_all();
}

void batch::on_result(item& settled) {
  const bool stops_the_rest = settled.failed && std::exchange(fails_fast_, false);
  list<item>::remove(settled);
  recycle(settled);
  if (stops_the_rest) cancel_all();
}

void batch::on_progress() {
  if (is_drained() && is_suspended) engine_->wake(*this);
}

std::size_t batch::close_input() noexcept {
  std::size_t untaken = 0;
  if (shape_.size) {
    untaken = has_untaken(taken_) ? *shape_.size - taken_ : 0;
  } else {
    while (has_untaken(taken_ + untaken)) ++untaken;
  }
  source_.reset();
  if (untaken != 0) {
    const section locked{*engine_};
    engine_->count_outcome(refusal_, untaken);
  }
  return untaken;
}

}  // namespace weir::detail::inline WEIR_ABI
