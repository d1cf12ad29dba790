#include "core/policies/throttle_policy.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <string>
#include <utility>

#include "core/limiter.hpp"

namespace weir::detail {
namespace {

constexpr ticks least_second_pause = std::chrono::milliseconds{10};
constexpr ticks least_lone_delay = std::chrono::milliseconds{250};
constexpr ticks longest_doubled_wait = std::chrono::minutes{1};

// A task's first refusals are taken to show a limit. Later ones may be about the task.
constexpr std::uint32_t innocent_refusals = 2;
// A refusal is still a strike if so many calls were served for each other task that was refused.
constexpr std::int64_t served_for_each_refusal = 10;
constexpr std::uint32_t strikes_to_fail = 3;
constexpr std::int64_t served_to_fail = 8;

constexpr std::int64_t served_to_forget = 200;

ticks doubled(ticks first, double times) noexcept {
  return std::min(to_ticks(duration{first} * std::exp2(times)), longest_doubled_wait);
}

}  // namespace

throttle_policy::throttle_policy(const limiter& owner) noexcept
    : served_(owner.calls_made()), refusals_(owner.calls_made()) {}

void throttle_policy::hear(const attempt_report& report, const limiter& owner, verdict& decided) {
  // An ordinary failure, such as a page that is missing, was served too.
  const bool has_failed = report.outcome == attempt_outcome::failed && report.stopped == stop_reason::none;
  if (report.outcome == attempt_outcome::succeeded || has_failed) hear_served(report);
  if (report.outcome == attempt_outcome::throttled && report.is_own) hear_refusal(report, owner, decided);
}

void throttle_policy::hear_served(const attempt_report& report) noexcept {
  ++served_;
  last_served_call_ = std::max(last_served_call_, report.call_number);
  if (report.call_number > calls_before_pause_) pauses_in_a_row_ = 0;
}

void throttle_policy::hear_refusal(const attempt_report& report, const limiter& owner, verdict& decided) {
  const throttle& options = owner.rules().throttling;
  const duration asked = report.stated_wait.value_or(std::min(options.default_pause, options.max_pause));
  // Otherwise the task was stopped, and the refusal only pauses.
  const bool is_sent_back = report.stopped == stop_reason::none && !report.is_last;
  served_at_refusal_ = served_;

  if (asked > options.max_pause) {
    rejects_until_ = std::max(rejects_until_, after(report.end, to_ticks(asked)));
    rejection_ = cause_of(errc::throttled, "the other side asked for a pause longer than max_pause");
    decided.is_explained = true;
    if (is_sent_back) decided.fail(rejection_);
    return;
  }

  refusal_record& record = extras_of(*report.task).refusals;
  if (++record.count <= innocent_refusals) {
    ++refusals_;
  } else if (decided.is_explained) {
    record.strikes = 0;
  } else {
    count_strike(record);
  }
  record.calls = owner.calls_made();
  record.served = served_;
  record.refusals = refusals_;

  if (is_sent_back && record.count >= options.max_attempts) {
    decided.fail(
        cause_of(errc::throttled, "throttled on each of " + std::to_string(record.count) + " attempts"));
  }
  if (is_sent_back && record.strikes != 0) {
    return back_off_alone(record, to_ticks(asked), report.end, decided);
  }

  decided.pause =
      std::max(to_ticks(asked), std::min(least_pause(report, owner), to_ticks(options.max_pause)));
  if (is_sent_back) decided.decide(record.count % 2 == 0 ? next_step::yield : next_step::go_first);
}

void throttle_policy::count_strike(refusal_record& record) const noexcept {
  const std::int64_t served = last_served_call_ > record.calls ? served_ - record.served : 0;
  const std::int64_t others_refused = refusals_ - record.refusals;
  if (served < served_for_each_refusal * others_refused || (served == 0 && record.strikes == 0)) {
    record.strikes = record.served_during_strikes = 0;
    return;
  }
  ++record.strikes;
  record.served_during_strikes += static_cast<std::uint32_t>(std::min(served, served_to_fail));
}

void throttle_policy::back_off_alone(refusal_record& record, ticks asked, instant now, verdict& decided) {
  decided.is_explained = true;
  decided.newly_explained = std::exchange(record.taught, 0);
  if (record.strikes >= strikes_to_fail && record.served_during_strikes >= served_to_fail) {
    return decided.fail(cause_of(errc::throttled, "throttled on each of " + std::to_string(record.count) +
                                                      " attempts, while other tasks were served"));
  }
  const ticks delay = std::max(asked, doubled(least_lone_delay, record.strikes - 1));
  needed_until_ = std::max(needed_until_, after(now, delay + longest_doubled_wait));
  decided.decide(next_step::go_first, delay);
}

// The refusals of calls that were already under way belong to the same pause.
ticks throttle_policy::least_pause(const attempt_report& report, const limiter& owner) noexcept {
  if (report.call_number <= calls_before_pause_) return {};
  calls_before_pause_ = owner.calls_made();
  return ++pauses_in_a_row_ == 1 ? ticks{} : doubled(least_second_pause, pauses_in_a_row_ - 2);
}

cause_ptr throttle_policy::rejection(std::int64_t /*cost*/, instant now) const noexcept {
  return now < rejects_until_ ? rejection_ : nullptr;
}

bool throttle_policy::is_obsolete(instant now) const noexcept {
  return served_ - served_at_refusal_ >= served_to_forget && now >= std::max(needed_until_, rejects_until_);
}

}  // namespace weir::detail
