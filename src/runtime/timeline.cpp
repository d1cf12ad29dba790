#include "runtime/timeline.hpp"

#include <algorithm>
#include <vector>

namespace weir::detail::inline WEIR_ABI {

bool timeline::begin_simulation() {
  const std::scoped_lock lock{mutex_};
  if (is_simulated()) return false;
  simulated_now_ = now();
  is_simulated_ = true;
  return true;
}

void timeline::end_simulation() {
  lead_ = std::max(lead_.load(), simulated_now_.load() - real_now());
  is_simulated_ = false;
  ring_until(never);  // Early, so that their owners set them again on the real clock.
}

bool timeline::jump() {
  {
    const std::scoped_lock lock{mutex_};
    if (timers_.empty()) return false;
    simulated_now_ = std::max(simulated_now_.load(), timers_.begin()->first.first);
  }
  ring_until(simulated_now_);
  return true;
}

void timeline::ring_until(instant last) {
  std::vector<timer> due;
  {
    const std::scoped_lock lock{mutex_};
    while (!timers_.empty() && timers_.begin()->first.first <= last) {
      due.push_back(std::move(timers_.extract(timers_.begin()).mapped()));
    }
  }
  for (timer& each : due) asio::post(each.work, std::move(each.ring));
}

timeline::ticket timeline::schedule(instant due, const asio::any_io_executor& executor,
                                    std::function<void()> ring) {
  timer added{asio::prefer(executor, asio::execution::outstanding_work_t::tracked), std::move(ring)};
  const std::scoped_lock lock{mutex_};
  // With no timer to jump to, the simulation may be blocked on outside work, and this may be another thread.
  if (timers_.empty()) asio::post(executor, [] {});
  return timers_.emplace(ticket{due, ++scheduled_}, std::move(added)).first->first;
}

void timeline::unschedule(const ticket& scheduled) {
  decltype(timers_)::node_type destroyed_after_unlocking;
  const std::scoped_lock lock{mutex_};
  destroyed_after_unlocking = timers_.extract(scheduled);
}

void timeline::shut_down() {
  decltype(timers_) destroyed_after_unlocking;
  const std::scoped_lock lock{mutex_};
  destroyed_after_unlocking.swap(timers_);
}

void alarm::set(instant due, std::function<void()> ring) {
  cancel();
  if (clock_->is_simulated()) {
    simulated_ = clock_->schedule(due, executor_, std::move(ring));
    return;
  }
  if (!real_) real_.emplace(executor_);
  real_->expires_after(std::min(due - clock_->now(), century));
  real_->async_wait([ring = std::move(ring)](const auto& aborted) {
    if (!aborted) ring();
  });
}

void alarm::cancel() {
  if (simulated_) clock_->unschedule(*std::exchange(simulated_, std::nullopt));
  if (real_) real_->cancel();
}

}  // namespace weir::detail::inline WEIR_ABI
