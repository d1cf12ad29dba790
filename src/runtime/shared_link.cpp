#include "runtime/shared_link.hpp"

#include <utility>

namespace weir::detail::inline WEIR_ABI {

shared_link::shared_link(engine& queue, scheduler& core) noexcept
    : queue_(&queue), sync_(core, queue.options()) {}

void shared_link::join(const std::shared_ptr<engine>& queue) {
  auto made =
      queue->inspect([&](queue_state& state) { return std::make_unique<shared_link>(*queue, state.core()); });
  const std::shared_ptr<shared_link> self{queue, made.get()};
  queue->set_listener(std::move(made));
  auto joined = limit_service::of(queue->options().shared).join(queue->options(), self);
  queue->update([&](queue_state& /*state*/) { self->member_ = std::move(joined); });
}

void shared_link::leave_when_idle(engine& queue) noexcept {
  auto* const self = static_cast<shared_link*>(queue.listener());
  if (self != nullptr) queue.update([&](queue_state& /*state*/) { self->is_abandoned_ = true; });
}

void shared_link::on_update(queue_state& state) {
  scheduler& local = state.core();
  // Checked here, and so before each call, as the member's threads may not have run since a freeze.
  if (is_leased_ && member_ && !member_->holds_lease()) void_grants(state);
  if (refusal_ && (local.pending() != 0 || local.has_awaiting_room())) {
    for (entry* waiting : local.clear()) state.fail(static_cast<task&>(*waiting), refusal_);
  }
  if (is_leased_ && member_ && member_->may_reuse_slots()) sync_.reuse_slots();
  local.wake_when_startable();
  keep_context_running(state, local.waits_for_others() && !state.is_shut_down());
  if (!member_) return;

  if ((is_abandoned_ || state.is_shut_down()) && !state.has_work()) {
    refusal_ = cause_of(errc::unavailable, "the queue has been destroyed, and has left its shared limit");
    state.pending.release(std::move(member_));
  } else if (sync_.has_news()) {
    member_->nudge();
  }
}

void shared_link::void_grants(queue_state& state) {
  is_leased_ = false;
  state.core().revoke_grants(nullptr);
  state.stop_running(stop_reason::lease_lost);
}

void shared_link::keep_context_running(queue_state& state, bool is_needed) {
  if (is_needed == (work_ != nullptr)) return;
  // After unlocking, since by then a runner or the timer has taken over.
  if (!is_needed) return state.pending.release(std::move(work_));
  work_ = std::make_shared<asio::any_io_executor>(
      asio::prefer(queue_->unchecked_executor(), asio::execution::outstanding_work_t::tracked));
}

std::optional<limit_request> shared_link::make_request(std::span<const std::string> due_keys, bool complete) {
  return queue_->inspect([&](queue_state& /*state*/) -> std::optional<limit_request> {
    if (due_keys.empty() && !complete && !sync_.has_news()) return std::nullopt;
    return sync_.make_request(due_keys, complete);
  });
}

void shared_link::apply(std::span<const limit_decision> decisions) {
  queue_->update([&](queue_state& /*state*/) {
    is_leased_ = true;
    sync_.apply(decisions);
  });
}

void shared_link::notice_lapse() {
  queue_->update([](queue_state& /*checked_by_on_update*/) {});
}

void shared_link::give_up(const std::string& why) {
  queue_->update([&](queue_state& /*state*/) { refusal_ = cause_of(errc::unavailable, why); });
}

}  // namespace weir::detail::inline WEIR_ABI
