#include <weir/task_queue.hpp>

#include "runtime/crew.hpp"
#include "runtime/idle_wait.hpp"
#include "runtime/section.hpp"
#include "validate.hpp"

namespace weir::inline WEIR_ABI {

using detail::section;

task_queue::task_queue(queue_options options)
    : threads_(std::make_shared<detail::crew_lease>(std::move(options))), engine_(threads_->queue()) {}

task_queue::task_queue(const asio::any_io_executor& executor, queue_options options)
    : engine_(detail::engine::make(executor, std::move(options))) {}

task_queue::~task_queue() {
  {
    const section locked{*engine_};
    engine_->resume_for_good();
  }
  // Here, while the members are whole, since tasks may still use the queue.
  if (threads_) threads_->wait_until_idle();
  engine_->leave_shared_limit_when_idle();
}

[[gnu::flatten]] void task_queue::submit(detail::task& added, const task_options& options) noexcept {
  const section locked{*engine_};
  engine_->submit(added, options, detail::engine::if_full::refuse);
}

std::shared_ptr<detail::void_operation> task_queue::make_idle_wait() const {
  return std::make_shared<detail::idle_wait>(engine_);
}

void task_queue::close() {
  const section locked{*engine_};
  engine_->close();
}

void task_queue::clear() {
  const section locked{*engine_};
  engine_->clear();
}

void task_queue::cancel() {
  const section locked{*engine_};
  engine_->cancel_all();
}

void task_queue::pause() {
  const section locked{*engine_};
  engine_->set_paused(true);
}

void task_queue::resume() {
  const section locked{*engine_};
  engine_->set_paused(false);
}

void task_queue::set_limit(detail::integer limit) {
  detail::validate_limit(limit);
  const section locked{*engine_};
  engine_->set_limit(limit);
}

void task_queue::set_rates(std::vector<rate> rates) {
  detail::validate_rates(rates, "rates");
  const section locked{*engine_};
  engine_->set_rates(std::move(rates));
}

queue_stats task_queue::stats() const {
  section locked{*engine_};
  locked.catch_up();  // Time may have made something due.
  return engine_->stats();
}

}  // namespace weir::inline WEIR_ABI
