#include "runtime/effects.hpp"

#include <utility>

#include "runtime/execution/thread_pool.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

void send_stop(effects::stop_request& stop) {
  stop.source.request_stop();
  if (!stop.coroutine) return;
  asio::post(stop.coroutine->serial.executor, [target = stop.coroutine, attempt = stop.attempt] {
    if (target->attempts == attempt && target->current != nullptr) {
      target->signal.emit(asio::cancellation_type::terminal);
    }
  });
}

}  // namespace

effects::effects(effects&& other) noexcept
    : has_work_(std::exchange(other.has_work_, false)),
      events_(std::exchange(other.events_, nullptr)),
      stops_(std::move(other.stops_)),
      to_release_(std::move(other.to_release_)),
      computations_(std::move(other.computations_)) {
  woken_.splice(other.woken_);
  to_finalize_.splice(other.to_finalize_);
  to_dispose_.splice(other.to_dispose_);
}

bool effects::wakes_user_code() const noexcept {
  for (const operation* wait = woken_.front(); wait != nullptr; wait = woken_.next(*wait)) {
    if (wait->resumes_user_code()) return true;
  }
  return false;
}

void effects::run() noexcept {
  if (events_ != nullptr) {
    const busy_scope busy{user_code::is_usually_brief};
    events_->deliver();
  }
  while (operation* wait = woken_.pop_front()) wait->resume();
  if (!has_work_) return;

  const busy_scope busy{user_code::is_usually_brief};
  for (stop_request& stop : stops_) send_stop(stop);
  stops_.clear();
  for (const std::unique_ptr<computation>& job : computations_) job->run();
  for (entry* each = to_finalize_.front(); each != nullptr; each = to_finalize_.next(*each)) {
    static_cast<task*>(each)->finalize();
  }
  while (entry* each = to_dispose_.pop_front()) detail::dispose(static_cast<task*>(each));
  to_release_.clear();
}

}  // namespace weir::detail::inline WEIR_ABI
