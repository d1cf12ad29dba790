#include "runtime/execution/clock.hpp"

#include <algorithm>
#include <vector>

namespace weir::detail::inline WEIR_ABI {

bool context_clock::begin_simulation() {
  const std::scoped_lock lock{mutex_};
  if (is_simulated()) return false;
  simulated_now_ = now();
  is_simulated_ = true;
  return true;
}

void context_clock::end_simulation() {
  lead_ = std::max(lead_.load(), simulated_now_.load() - real_now());
  is_simulated_ = false;
  fire_until(never);  // Early, so that their owners set them again on the real clock.
}

bool context_clock::jump() {
  {
    const std::scoped_lock lock{mutex_};
    if (timers_.empty()) return false;
    simulated_now_ = std::max(simulated_now_.load(), timers_.begin()->first.first);
  }
  fire_until(simulated_now_);
  return true;
}

void context_clock::fire_until(instant last) {
  std::vector<simulated_timer> due;
  {
    const std::scoped_lock lock{mutex_};
    while (!timers_.empty() && timers_.begin()->first.first <= last) {
      due.push_back(std::move(timers_.extract(timers_.begin()).mapped()));
    }
  }
  for (simulated_timer& each : due) asio::post(each.work, std::move(each.on_due));
}

context_clock::timer_id context_clock::schedule(instant due, const asio::any_io_executor& executor,
                                                std::function<void()> on_due) {
  simulated_timer added{asio::prefer(executor, asio::execution::outstanding_work_t::tracked),
                        std::move(on_due)};
  const std::scoped_lock lock{mutex_};
  // Wakes a simulation that, having no timer to jump to, is blocked on outside work.
  if (timers_.empty()) asio::post(executor, [] {});
  return timers_.emplace(timer_id{due, ++scheduled_}, std::move(added)).first->first;
}

void context_clock::unschedule(const timer_id& scheduled) {
  decltype(timers_)::node_type destroyed_after_unlocking;
  const std::scoped_lock lock{mutex_};
  destroyed_after_unlocking = timers_.extract(scheduled);
}

void context_clock::shut_down() {
  decltype(timers_) destroyed_after_unlocking;
  const std::scoped_lock lock{mutex_};
  destroyed_after_unlocking.swap(timers_);
}

void timer::set(instant due, std::function<void()> on_due) {
  cancel();
  if (clock_->is_simulated()) {
    simulated_ = clock_->schedule(due, executor_, std::move(on_due));
    return;
  }
  if (!real_) real_.emplace(executor_);
  real_->expires_after(std::min(due - clock_->now(), century));
  real_->async_wait([on_due = std::move(on_due)](const auto& aborted) {
    if (!aborted) on_due();
  });
}

void timer::cancel() {
  if (simulated_) clock_->unschedule(*std::exchange(simulated_, std::nullopt));
  if (real_) real_->cancel();
}

}  // namespace weir::detail::inline WEIR_ABI
