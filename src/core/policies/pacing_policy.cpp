#include "core/policies/pacing_policy.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/entry_extras.hpp"
#include "core/limiter.hpp"

namespace weir::detail {
namespace {

// How long an idle key remembers the pace that it learnt.
constexpr ticks pace_memory = std::chrono::minutes{1};
// Under a stated rate, refusals that are further apart than this many successes are strays.
constexpr std::int64_t successes_between_strays = 100;
constexpr ticks believable_excess = std::chrono::milliseconds{40};

class planning final : public computation {
 public:
  planning(pacer copied, instant now) : copy_(std::move(copied)), now_(now) {}

  void run() noexcept override { made = copy_.make_plan(now_); }

  pacer::plan made;

 private:
  pacer copy_;
  instant now_;
};

}  // namespace

void pacing_policy::hear(const attempt_report& report, const limiter& owner, verdict& decided) {
  if (report.outcome == attempt_outcome::throttled && report.is_own) hear_refusal(report, owner, decided);
  if (report.outcome != attempt_outcome::succeeded) return;
  if (successes_to_forget_stray_ > 0) --successes_to_forget_stray_;
  if (!pacer_) return;
  pacer_->note_success({report.call_number, report.calls_at_once}, report.end);
  if (pacer_->is_obsolete()) pacer_.reset();
}

void pacing_policy::hear_refusal(const attempt_report& report, const limiter& owner, const verdict& decided) {
  refusals_heard_ -= decided.newly_explained;
  if (refusals_heard_ <= 0) pacer_.reset();
  if (decided.is_explained) return;
  if (!pacer_) {
    if (report.has_stated_rate && std::exchange(successes_to_forget_stray_, successes_between_strays) == 0) {
      return;
    }
    pacer_.emplace(owner.calls(), owner.calls_under_way());
    refusals_heard_ = 0;
  }
  ++refusals_heard_;
  ++extras_of(*report.task).refusals.taught;
  awaited_ = nullptr;  // A plan that is being made lacks this refusal.
  // Where refusals have made the pause much longer than the stated wait, that wait is not to be believed.
  const ticks stated = to_ticks(report.stated_wait.value_or(duration{}));
  const bool is_as_stated = report.stated_wait && decided.pause <= stated + believable_excess;
  pacer_->note_refusal({{report.call_number, report.calls_at_once},
                        report.end,
                        is_as_stated ? stated : decided.pause,
                        is_as_stated});
}

void pacing_policy::note_call(const entry& /*called*/, const limiter& owner, instant now) {
  if (pacer_) pacer_->note_call(now, owner.calls_under_way());
}

instant pacing_policy::opens_at(const limiter& owner, std::int64_t /*cost*/) const noexcept {
  if (!pacer_) return instant::min();
  return awaited_ != nullptr ? never : pacer_->opens_at(owner.reserved(), owner.calls_under_way());
}

instant pacing_policy::matters_until(const limiter& owner) const noexcept {
  return pacer_ ? after(std::max(owner.paused_until(), owner.last_call()), pace_memory) : instant::min();
}

bool pacing_policy::is_obsolete(instant /*now*/) const noexcept {
  return !pacer_ && successes_to_forget_stray_ == 0;
}

std::unique_ptr<computation> pacing_policy::start_computation(instant now) {
  if (!pacer_ || !pacer_->needs_plan() || awaited_ != nullptr) return nullptr;
  auto started = std::make_unique<planning>(*pacer_, now);
  awaited_ = started.get();
  return started;
}

void pacing_policy::complete(computation& done) {
  if (awaited_ != &done) return;
  awaited_ = nullptr;
  if (pacer_ && pacer_->needs_plan()) pacer_->set_plan(std::move(static_cast<planning&>(done).made));
}

}  // namespace weir::detail
