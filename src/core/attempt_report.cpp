#include "core/attempt_report.hpp"

#include <utility>

#include "core/entry_extras.hpp"

namespace weir::detail {
namespace {

bool is_worth_a_retry(const retry& policy, const entry& task, const cause_ptr& failed) noexcept {
  const std::int64_t retries = task.extras ? task.extras->retries : 0;
  if (retries >= policy.retries || failed->code == errc::cancelled) return false;
  try {
    return !policy.when || policy.when(access::make<failure>(failed));
  } catch (...) {
    return false;  // The task's own failure is the one worth reading.
  }
}

}  // namespace

attempt_report report_failure(const retry& policy, const entry& task, cause_ptr failure,
                              stop_reason stopped) noexcept {
  const bool is_throttle = failure->asks_for_pause;
  const bool is_permanent = failure->permanent;
  const bool is_outage = failure->is_outage && stopped == stop_reason::none;
  attempt_report report{
      .outcome = attempt_outcome::failed, .stopped = stopped, .stated_wait = failure->retry_after};
  if (is_throttle) report.outcome = attempt_outcome::throttled;
  if (is_outage) report.outcome = attempt_outcome::outage;
  if (stopped == stop_reason::cancelled) {
    failure = cause_of(errc::cancelled);
  } else if (stopped == stop_reason::timed_out) {
    failure = cause_of(errc::timed_out);
  } else if (is_permanent && is_throttle) {
    // Without its pause, or passing it on would pause another queue.
    failure = cause_ptr{cause{.code = failure->code, .message = failure->message, .permanent = true}};
  } else if (failure->is_outage) {
    failure = cause_of(errc::task_failed, failure->message);  // In case the outage is this task's alone.
  }
  report.failure = std::move(failure);
  if (is_permanent) return report;

  const bool is_sent_back =
      stopped == stop_reason::lease_lost || (is_throttle && stopped == stop_reason::none);
  report.may_retry = !is_sent_back && is_worth_a_retry(policy, task, report.failure);
  report.is_last = !is_sent_back && !is_outage && !report.may_retry;
  return report;
}

}  // namespace weir::detail
