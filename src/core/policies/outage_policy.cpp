#include "core/policies/outage_policy.hpp"

#include <algorithm>
#include <chrono>
#include <string>
#include <utility>

#include "core/entry_extras.hpp"
#include "core/limiter.hpp"

namespace weir::detail {
namespace {

constexpr ticks first_probe_interval = std::chrono::milliseconds{500};
constexpr ticks longest_probe_interval = std::chrono::seconds{10};
// A probe that takes longer may hang, or be a long task that is going well. Another may join it.
constexpr ticks probe_patience = std::chrono::minutes{1};
// How long after an outage the calls from before it are still told apart.
constexpr ticks outage_memory = std::chrono::minutes{10};

}  // namespace

void outage_policy::hear(const attempt_report& report, const limiter& owner, verdict& decided) {
  if (std::ranges::count(probes_, report.task) != 0) hear_probe(report, owner, decided);
  if (report.outcome != attempt_outcome::outage || !report.is_own) return;
  if (decided.failure_of_waiting) return;

  const bool is_news = !is_away_ && report.call_number > calls_before_;
  const bool had_met_one = std::exchange(extras_of(*report.task).has_met_outage, true);
  if (is_news && had_met_one) return;  // The retry policy decides.
  if (is_news) begin(report, owner, decided);
  decided.decide(is_away_ ? next_step::yield : next_step::go_first);
}

void outage_policy::hear_probe(const attempt_report& report, const limiter& owner, verdict& decided) {
  if (report.outcome == attempt_outcome::under_way) return;
  if (report.outcome == attempt_outcome::succeeded) return end(report.end);
  std::erase(probes_, report.task);
  next_probe_ = report.end;

  const bool is_unanswered =
      report.outcome == attempt_outcome::outage || report.stopped == stop_reason::timed_out;
  if (is_unanswered) return wait_or_give_up(report, owner, decided);
  // Something answered, so the next probe need not wait, and the time to give up starts again.
  if (report.stopped == stop_reason::none) since_ = report.end;
}

void outage_policy::begin(const attempt_report& report, const limiter& owner, verdict& decided) {
  is_away_ = true;
  calls_before_ = owner.calls_made();
  since_ = report.end;
  interval_ = {};
  wait_or_give_up(report, owner, decided);
}

void outage_policy::wait_or_give_up(const attempt_report& report, const limiter& owner, verdict& decided) {
  const ticks left = after(since_, owner.rules().outage_wait) - report.end;
  if (left > ticks::zero()) {
    interval_ = std::clamp(2 * interval_, first_probe_interval, longest_probe_interval);
    decided.pause = std::min(interval_, left);
    next_probe_ = after(report.end, decided.pause);
    return;
  }
  const std::string why = access::make<failure>(report.failure).message();
  decided.failure_of_waiting = cause_of(errc::unavailable, "the other side stayed away: " + why);
  decided.fail(decided.failure_of_waiting);
  end(report.end);
}

void outage_policy::end(instant now) noexcept {
  is_away_ = false;
  since_ = now;
  probes_.clear();
}

void outage_policy::note_call(const entry& called, const limiter& /*owner*/, instant now) {
  if (!is_away_) return;
  // Time in which nobody wanted to call, or the queue was paused, is not spent waiting.
  if (probes_.empty() && now - next_probe_ > probe_patience) since_ += now - next_probe_;
  probes_.push_back(&called);
  last_probe_ = now;
}

instant outage_policy::opens_at(const limiter& owner, std::int64_t /*cost*/) const noexcept {
  if (!is_away_) return instant::min();
  if (owner.reserved() != 0) return never;
  return probes_.empty() ? next_probe_ : std::max(next_probe_, after(last_probe_, probe_patience));
}

instant outage_policy::matters_until(const limiter& /*owner*/) const noexcept {
  return is_away_ ? after(next_probe_, probe_patience) : instant::min();
}

bool outage_policy::is_obsolete(instant now) const noexcept {
  return !is_away_ && now - since_ > outage_memory;
}

}  // namespace weir::detail
