#include "core/attempt_policy.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace weir::detail {
namespace {

bool may_retry(const retry& policy, const entry& task, const cause_ptr& failed) noexcept {
  if (task.retries >= policy.retries || failed->code == errc::cancelled) return false;
  try {
    return !policy.when || policy.when(access::make<failure>(failed));
  } catch (...) {
    return false;  // The task's own failure is the one worth reading.
  }
}

}  // namespace

verdict judge_failure(const queue_options& options, const entry& task, stop_reason stopped,
                      cause_ptr& failed) noexcept {
  verdict judged;
  if (failed->asks_for_pause) {
    const throttle& policy = options.throttle;
    const duration asked = failed->retry_after.value_or(std::min(policy.default_pause, policy.max_pause));
    judged.was_throttled = true;
    judged.pause_was_stated = failed->retry_after.has_value();
    if (!(asked > policy.max_pause)) judged.pause = to_ticks(asked);
  }

  const bool reads_as_stopped = stopped == stop_reason::timed_out || stopped == stop_reason::cancelled;
  const errc stop_code = stopped == stop_reason::cancelled ? errc::cancelled : errc::timed_out;
  if (failed->permanent) {
    // Without its pause, or passing it on would pause another queue.
    if (judged.was_throttled) {
      failed = cause_ptr{cause{.code = failed->code, .message = failed->message, .permanent = true}};
    }
    if (reads_as_stopped) failed = cause_of(stop_code);
    return judged;
  }
  if (stopped == stop_reason::lease_lost) {
    judged.next = verdict::action::rerun;
    return judged;
  }
  if (reads_as_stopped) {
    failed = cause_of(stop_code);
  } else if (judged.was_throttled && judged.pause == verdict::no_pause) {
    failed = cause_of(errc::throttled, "the other side asked for a pause longer than max_pause");
    return judged;
  } else if (judged.was_throttled) {
    const std::int64_t refusals = std::int64_t{task.throttles} + 1;
    if (refusals < options.throttle.max_attempts) {
      judged.next = verdict::action::send_back;
    } else {
      failed = cause_of(errc::throttled, "throttled on each of " + std::to_string(refusals) + " attempts");
    }
    return judged;
  }
  if (may_retry(options.retry, task, failed)) judged.next = verdict::action::retry;
  return judged;
}

ticks backoff_delay(const retry& policy, std::uint32_t earlier_retries, double chance) noexcept {
  if (policy.delay == duration::zero()) return ticks::zero();  // Zero times an infinite power is no number.
  const duration grown = policy.delay * std::pow(policy.factor, earlier_retries);
  return to_ticks(std::min({grown, policy.max_delay, duration{century}}) * (1 - (policy.jitter * chance)));
}

}  // namespace weir::detail
