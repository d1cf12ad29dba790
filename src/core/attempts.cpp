// A call, what it says while it runs, and its end.
//
// Each of those becomes one `attempt_report`. The policies of the task's key hear it, or those of the queue
// if it has none, and their verdict is carried out here. The queue's policies also hear of the tasks that
// have keys, since those spend its quotas and may show that it is back.

#include <algorithm>
#include <utility>

#include "core/scheduler.hpp"

namespace weir::detail {

// --- The call

bool scheduler::may_call(const entry& begun) const noexcept {
  const auto lets_through = [&](const limiter& each) {
    return each.paused_until() <= now_ && !each.rejection(begun, now_);
  };
  return lets_through(queue_limiter_) && (begun.key == nullptr || lets_through(begun.key->limits));
}

void scheduler::record_call(entry& called, bool times_out) {
  WEIR_ASSERT(called.state == phase::running && called.has_reservation);
  limiter& own = limiter_of(called);
  queue_limiter_.record_call(called, now_);
  if (called.key != nullptr) own.record_call(called, now_);
  number_call(called, own);
  called.yields = false;
  if (!rules_.cost_rates.empty() || !own.rules().cost_rates.empty()) {
    extras_of(called).charge = {.called_at = now_, .at_call = cost_of(called)};
  }

  ticks timeout = timeout_;
  if (called.extras) {
    clear_timer(called);
    called.extras->start_by = never;
    if (called.extras->timeout != ticks::zero()) timeout = called.extras->timeout;
  }
  if (times_out && timeout != ticks::zero()) set_timer(called, after(now_, timeout));

  if (!unkeyed_.yielding().empty()) end_yielding(unkeyed_, false);
  if (called.key == nullptr) return;
  if (!called.key->waiting.yielding().empty()) end_yielding(called.key->waiting, false);
  refile(called.key);
}

// An entry yields to one call after a refusal, and to all probes during an outage.
void scheduler::end_yielding(wait_queue& waiting, bool after_outage) {
  for (entry* next = waiting.yielding().front(); next != nullptr;) {
    entry& each = *std::exchange(next, waiting.yielding().next(*next));
    if (each.extras->has_met_outage != after_outage) continue;
    waiting.remove(each);
    each.yields = false;
    each.order = ++arrivals_;
    waiting.push_back(each);
  }
}

// --- While it runs

void scheduler::note_quota(entry& running, const quota& stated) {
  if (running.state != phase::running || running.has_reservation) return;
  limiter& own = limiter_of(running);
  verdict ignored;
  own.hear(describe(running, {.outcome = attempt_outcome::under_way, .stated = &stated}), ignored);
  needs_time_ = true;
  if (own.reserved() != 0 && own.is_held_by_quota(0, now_)) revoke_grants(running.key);
  refile(running.key);
}

void scheduler::set_cost(entry& running, std::int64_t cost) {
  if (running.state != phase::running || running.has_reservation || !running.extras) return;
  if (rules_.cost_rates.empty() && limiter_of(running).rules().cost_rates.empty()) return;
  const cost_charge before = running.extras->charge;
  const std::int64_t at_call = std::min(cost, before.at_call);
  const cost_charge latest = running.extras->charge = {before.called_at, at_call, now_, cost - at_call};
  const auto correct = [&](limiter& each) {
    const instant horizon = now_ - each.rules().longest_window();
    if (before.called_at > horizon) each.correct_cost(before.called_at, latest.at_call - before.at_call);
    if (before.corrected_at > horizon) each.correct_cost(before.corrected_at, -before.excess);
    each.correct_cost(now_, latest.excess);
  };
  correct(queue_limiter_);
  if (running.key != nullptr) correct(running.key->limits);
  // The excess may have taken what they had reserved.
  if (latest.excess > before.excess) revoke_grants(rules_.cost_rates.empty() ? running.key : nullptr);
  refile(running.key);
}

// --- Its end

attempt_report scheduler::describe(entry& called, attempt_report report) noexcept {
  const limiter& own = limiter_of(called);
  report.task = &called;
  report.cost = cost_of(called);
  report.end = report.start = now_;
  if (called.has_reservation) return report;
  report.has_stated_rate = !rules_.rates.empty() || !own.rules().rates.empty();
  report.call_number = called.order;
  report.calls_at_once = called.calls_at_once;
  if (called.order <= own.calls().total()) report.start = own.calls().time_of(called.order);
  return report;
}

void scheduler::tell_policies(const attempt_report& report, verdict& decided) {
  entry& ended = *report.task;
  if (ended.has_reservation) return;  // It was never called.
  limiter_of(ended).hear(report, decided);
  if (ended.key != nullptr && queue_limiter_.has_policies()) {
    attempt_report of_a_key = report;
    of_a_key.is_own = false;
    of_a_key.call_number = queue_limiter_.calls_made();
    of_a_key.calls_at_once = 0;
    verdict for_the_queue;
    queue_limiter_.hear(of_a_key, for_the_queue);
    if (for_the_queue.failure_of_waiting) decided.fail(for_the_queue.failure_of_waiting);
    carry_out(for_the_queue, nullptr);
  }
  carry_out(decided, ended.key);

  if (!queue_limiter_.is_in_outage()) end_yielding(unkeyed_, true);
  if (ended.key != nullptr && !ended.key->limits.is_in_outage()) end_yielding(ended.key->waiting, true);
}

// What a verdict means for the other entries of the key or, given null, of the queue.
void scheduler::carry_out(const verdict& decided, key_state* key) {
  const limiter& judge = key != nullptr ? key->limits : queue_limiter_;
  needs_time_ = needs_time_ || judge.depends_on_time(now_);
  if (judge.reserved() != 0 && (decided.pause > ticks::zero() || decided.failure_of_waiting)) {
    revoke_grants(key);
  }
  if (!decided.failure_of_waiting) return;
  may_have_reports_ = true;
  for (entry* waiting : remove_waiting(key)) rejected_.push_back({waiting, decided.failure_of_waiting});
}

void scheduler::end_successful_attempt(entry& ended) {
  const bool has_listeners = queue_limiter_.has_policies() || limiter_of(ended).has_policies();
  if (!has_listeners) return;
  verdict ignored;
  tell_policies(describe(ended, {}), ignored);
}

attempt_end scheduler::end_failed_attempt(entry& ended, const attempt_report& report) {
  if (report.outcome == attempt_outcome::not_called) {
    granted_.push_back(ended);
    revoke(ended);
    return {.settles = false};
  }
  verdict decided;
  if (report.is_last) decided.fail(report.failure);
  if (report.stopped == stop_reason::cancelled) decided.fail(cause_of(errc::cancelled));

  const attempt_report described = describe(ended, report);
  tell_policies(described, decided);
  retry_.hear(described, limiter_of(ended), decided);
  if (report.outcome == attempt_outcome::throttled) {
    ++throttles_;
    // Even after a wait of zero, the refused task goes before them.
    if (limiter_of(ended).reserved() != 0) revoke_grants(ended.key);
  }

  if (decided.step != next_step::settle) {
    call_again(ended, decided);
    return {.settles = false};
  }
  refile(ended.key);
  return {true, std::move(decided.failure)};
}

void scheduler::call_again(entry& failed, const verdict& decided) {
  release_slot(failed);
  ++extras_of(failed).attempts;
  const bool keeps_order = failed.key != nullptr && failed.key->keeps_order();
  failed.goes_first = keeps_order || decided.step != next_step::go_last;
  failed.yields = !keeps_order && decided.step == next_step::yield;
  if (decided.delay == ticks::zero()) {
    start_waiting(failed);
  } else {
    failed.state = phase::backing_off;
    ++backing_off_;
    set_timer(failed, after(now_, decided.delay));
    if (keeps_order && failed.key->awaited_retry == nullptr) failed.key->awaited_retry = &failed;
  }
  refile(failed.key);
}

}  // namespace weir::detail
