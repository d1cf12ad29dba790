#include <weir/detail/task_waits.hpp>

#include <algorithm>
#include <ranges>
#include <set>

#include <weir/permit.hpp>

#include "runtime/section.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

task_ref make_permit_task() {
  task_ref made{new task};
  made->is_permit = true;
  return made;
}

}  // namespace

task_wait::task_wait(task& accepted)
    : operation(accepted.owner->shared_from_this(), on_cancel::stops_tasks), task_(share(accepted)) {}

task_wait::task_wait(std::shared_ptr<engine> queue, task_ref fresh, const task_options& options,
                     on_cancel effect)
    : operation(std::move(queue), effect),
      task_(std::move(fresh)),
      adds_(true),
      key_(options.key),
      options_(options) {
  options_.key = key_;
}

void task_wait::begin() noexcept {
  if (task_->settled.load(std::memory_order_acquire)) return complete();

  const section locked{*engine_};
  if (task_->settled.load(std::memory_order_relaxed)) return engine_->wake(*this);
  task_->watched_by = this;
  engine_->suspend(*this);
  if (!adds_) return;
  engine_->submit(*task_, options_, engine::if_full::wait);
  if (task_->state == phase::waiting) on_admitted(*task_);
}

void task_wait::cancel() noexcept {
  const section locked{*engine_};
  if (is_suspended) engine_->cancel(*task_);
}

void task_wait::give_up() noexcept {
  if (adds_) return cancel();
  const section locked{*engine_};
  if (is_suspended) finish();
}

void task_wait::on_settled(task& /*settled*/) { finish(); }

void task_wait::finish() noexcept {
  task_->watched_by = nullptr;
  engine_->wake(*this);
}

group_wait::group_wait(std::vector<task_ref> tasks)
    : operation(nullptr, on_cancel::stops_tasks), tasks_(std::move(tasks)) {
  if (const task* first = skip_settled()) {
    engine_ = first->owner->shared_from_this();
  } else if (!tasks_.empty()) {
    engine_ = tasks_.front()->owner->shared_from_this();
  }
}

task* group_wait::skip_settled() noexcept {
  std::size_t at = cursor_.load(std::memory_order_relaxed);
  while (at < tasks_.size() && tasks_[at]->settled.load(std::memory_order_acquire)) ++at;
  cursor_.store(at, std::memory_order_relaxed);
  return at < tasks_.size() ? tasks_[at].get() : nullptr;
}

void group_wait::resume() noexcept {
  for (task* next = skip_settled(); next != nullptr; next = skip_settled()) {
    const section locked{*next->owner};
    if (given_up_) break;
    if (next->settled.load(std::memory_order_relaxed)) continue;
    next->watched_by = this;
    return next->owner->suspend(*this);
  }
  complete();
}

void group_wait::on_settled(task& settled) {
  settled.watched_by = nullptr;
  task* next = skip_settled();
  if (next != nullptr && next->owner == settled.owner) {
    next->watched_by = this;
  } else {
    settled.owner->wake(*this);
  }
}

// Last first, so that no slot that we free goes to a task that we are about to cancel.
void group_wait::cancel() noexcept {
  if (!shut_out_cancel()) return;
  for (const task_ref& each : std::views::reverse(tasks_)) detail::cancel(*each);
}

// The watch only moves forward, so this either meets it or is seen by `resume`.
void group_wait::give_up() noexcept {
  given_up_ = true;
  for (const task_ref& each : tasks_) {
    const section locked{*each->owner};
    if (std::exchange(each->watched_by, nullptr) != nullptr) return each->owner->wake(*this);
  }
}

std::vector<engine*> group_wait::other_queues() const {
  std::set<engine*> others;
  for (const task_ref& each : tasks_) {
    if (each->owner != engine_.get() && !each->settled.load(std::memory_order_acquire)) {
      others.insert(each->owner);
    }
  }
  return {others.begin(), others.end()};
}

permit_wait::permit_wait(std::shared_ptr<engine> queue, const task_options& options)
    : task_wait(std::move(queue), make_permit_task(), options, on_cancel::gives_up) {}

void permit_wait::on_begun(task& granted) {
  slot_.reset(share(granted).release());
  finish();
}

result<permit> permit_wait::take() noexcept {
  task_->was_read = true;
  if (!slot_) return access::make<failure>(task_->failed);
  {
    // Only now, for the rates to hold as the holder would clock them.
    const section locked{*engine_};
    engine_->record_call(*task_);
  }
  return access::make<permit>(std::move(slot_));
}

void release_slot::operator()(task* holder) const noexcept {
  const task_ref released{holder};
  const section locked{*holder->owner};
  holder->owner->release_permit(*holder);
}

}  // namespace weir::detail::inline WEIR_ABI
