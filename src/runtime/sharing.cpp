#include "runtime/sharing.hpp"

#include <utility>

#include "runtime/engine.hpp"
#include "runtime/section.hpp"

namespace weir::detail::inline WEIR_ABI {

sharing::sharing(engine& queue) noexcept : queue_(&queue), sync_(queue.scheduler_, queue.options_) {}

void sharing::join() {
  const std::shared_ptr<limit_client> self{queue_->shared_from_this(), this};
  auto joined = limit_service::of(queue_->options_.shared).join(queue_->options_, self);
  const section locked{*queue_};
  member_ = std::move(joined);
}

void sharing::follow_up() {
  scheduler& local = queue_->scheduler_;
  // Checked here, and so before each call, as the member's threads may not have run since a freeze.
  if (is_leased_ && member_ && !member_->holds_lease()) void_grants();
  if (refusal_ && (local.pending() != 0 || !local.admission_queue().empty())) {
    for (entry* waiting : local.clear()) queue_->end(static_cast<task&>(*waiting), refusal_);
  }
  local.wake_when_startable();
  keep_context_running(local.waits_for_others() && !queue_->is_dead_);
  if (!member_) return;

  if ((is_abandoned_ || queue_->is_dead_) && queue_->unfinished_ == 0 && queue_->feeds_.empty()) {
    refusal_ = cause_of(errc::unavailable, "the queue has been destroyed, and has left its shared limit");
    queue_->release_later(std::move(member_));
  } else if (sync_.has_news()) {
    member_->nudge();
  }
}

void sharing::void_grants() {
  is_leased_ = false;
  queue_->scheduler_.revoke_grants(nullptr);
  queue_->stop_running(stop_reason::lease_lost);
}

void sharing::keep_context_running(bool is_needed) {
  if (is_needed == (work_ != nullptr)) return;
  // Later, since by then a pump or an alarm has taken over.
  if (!is_needed) return queue_->release_later(std::move(work_));
  work_ = std::make_shared<asio::any_io_executor>(
      asio::prefer(queue_->executor_, asio::execution::outstanding_work_t::tracked));
}

std::optional<limit_request> sharing::make_request(std::span<const std::string> due_keys, bool complete) {
  section locked{*queue_};
  locked.catch_up();
  if (due_keys.empty() && !complete && !sync_.has_news()) return std::nullopt;
  return sync_.make_request(due_keys, complete);
}

void sharing::apply(std::span<const limit_decision> decisions) {
  const section locked{*queue_};
  is_leased_ = true;
  sync_.apply(decisions);
}

void sharing::notice_lapse() { const section follows_up{*queue_}; }

void sharing::give_up(const std::string& why) {
  const section locked{*queue_};
  refusal_ = cause_of(errc::unavailable, why);
}

}  // namespace weir::detail::inline WEIR_ABI
