#include "durable/waits.hpp"

#include "durable/dispatcher.hpp"
#include "durable/request_wait.hpp"
#include "durable/stored_options.hpp"
#include "validate.hpp"

namespace weir::detail::inline WEIR_ABI {

run_wait::run_wait(std::shared_ptr<dispatcher> driver, item_ptr wanted, std::shared_ptr<item_work> work)
    : answer(driver->port().queue(), on_cancel::stops_tasks),
      item(std::move(wanted)),
      driver_(std::move(driver)),
      work_(std::move(work)) {
  item->work = work_;
  item->is_work_coroutine = work_->is_coroutine();
}

result<void> run_wait::check() const {
  if (result<void> safe = check_thread(is_blocking()); !safe) return safe;
  if (work_->is_empty()) return failure_of(errc::invalid_task, "the task is empty");
  if (const char* fault = fault_in(item->options)) return failure_of(errc::invalid_task, fault);
  if (result<void> sized = check_sizes(encode_options(item->options), {}); !sized) return sized;
  return check_sizes(item->id, item->payload);
}

void run_wait::begin() noexcept {
  if (const result<void> checked = check(); !checked) return end(checked.error());
  waiting_task_ = driver_->port().task_behind(*this);
  if (waiting_task_ != nullptr) driver_->port().begin_nested_wait(*this);
  driver_->run(std::static_pointer_cast<run_wait>(shared_from_this()));
}

void run_wait::cancel() noexcept { driver_->cancel(*this); }

void run_wait::end(result<outcome> given) noexcept {
  set(std::move(given));
  if (waiting_task_ == nullptr) return resume();
  driver_->port().end_nested_wait(*this);
}

void run_wait::resume() noexcept {
  work_.reset();  // Before the caller goes on, since the work may refer to the caller's frame.
  complete();
}

drain_wait::drain_wait(std::shared_ptr<dispatcher> driver, bool stops)
    : answer(driver->port().queue(), stops ? on_cancel::stops_tasks : on_cancel::gives_up),
      driver_(std::move(driver)),
      stops_(stops) {}

void drain_wait::begin() noexcept {
  auto self = std::static_pointer_cast<drain_wait>(shared_from_this());
  if (stops_) driver_->stop();
  if (driver_->port().task_behind(*this) != nullptr) return end(failure_of(errc::would_deadlock));
  if (result<void> safe = check_thread(is_blocking()); !safe) return end(std::move(safe));
  if (stops_) return driver_->wait_until_stopped(std::move(self));
  driver_->wait_until_idle(std::move(self));
}

void drain_wait::cancel() noexcept { driver_->cancel(*this); }

void drain_wait::end(result<void> given) noexcept {
  set(std::move(given));
  complete();
}

}  // namespace weir::detail::inline WEIR_ABI
