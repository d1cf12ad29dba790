#include <weir/permit.hpp>

#include <tuple>
#include <utility>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

void end_permit(task* holder, attempt_report& report) noexcept {
  const task_ref released{holder};
  holder->owner->update([&](queue_state& state) { state.end_attempt(*holder->run_by(), report); });
}

}  // namespace

permit_wait::permit_wait(const std::shared_ptr<engine>& queue, const task_options& options)
    : task_wait(queue, task_ref{new permit_task(queue)}, options, on_cancel::gives_up) {}

void permit_wait::on_begun(queue_state& state, task& granted) {
  slot_.reset(share(granted).release());
  finish(state);
}

result<permit> permit_wait::take() noexcept {
  if (!slot_) return access::make<failure>(task_->failed);
  // Only now, so that the rates hold as the holder would clock them.
  engine_->update([&](queue_state& state) { std::ignore = state.record_call(*task_->run_by()); });
  return access::make<permit>(std::move(slot_));
}

result<permit> try_acquire(const std::shared_ptr<engine>& queue, const task_options& options) {
  auto* const wanted = new permit_task(queue);
  task_ref kept{wanted};
  queue->adopt(*wanted);
  cause_ptr refusal;
  queue->update([&](queue_state& state) { refusal = state.try_begin(*wanted, options); });
  if (refusal) return access::make<failure>(std::move(refusal));
  return access::make<permit>(slot_ref{kept.release()});
}

void release_slot::operator()(task* holder) const noexcept {
  attempt_report report;
  end_permit(holder, report);
}

}  // namespace weir::detail::inline WEIR_ABI

namespace weir::inline WEIR_ABI {

void permit::release(const failure& failed) noexcept {
  if (!slot_) return;
  detail::attempt_report report =
      detail::report_failure({}, *slot_, detail::access::cause_in(failed), detail::stop_reason::none);
  report.is_last = true;
  detail::end_permit(slot_.release(), report);
}

attempt& permit::held() const {
  if (!slot_) detail::throw_misuse("weir: this permit holds nothing: it was released or moved from");
  return static_cast<detail::permit_task&>(*slot_).holder;
}

}  // namespace weir::inline WEIR_ABI
