#include "core/policies/policy_set.hpp"

#include <algorithm>

#include "core/limiter.hpp"

namespace weir::detail {

void policy_set::hear(const attempt_report& report, const limiter& owner, verdict& decided) {
  if (report.is_own) {
    const bool is_refusal = report.outcome == attempt_outcome::throttled;
    if (!quota_ && report.stated != nullptr) quota_ = std::make_unique<quota_policy>();
    if (!outage_ && report.outcome == attempt_outcome::outage) outage_ = std::make_unique<outage_policy>();
    if (!throttle_ && is_refusal) throttle_ = std::make_unique<throttle_policy>(owner);
    if (!pacing_ && is_refusal && owner.rules().throttling.adaptive) {
      pacing_ = std::make_unique<pacing_policy>();
    }
  }
  for_each(*this, [&](auto& each, hold /*reason*/) {
    each->hear(report, owner, decided);
    if (each->is_obsolete(report.end)) each.reset();
  });
}

void policy_set::note_call(const entry& called, const limiter& owner, instant now) {
  for_each(*this, [&](auto& each, hold /*reason*/) { each->note_call(called, owner, now); });
}

opening policy_set::opens(const limiter& owner, std::int64_t cost) const noexcept {
  opening latest;
  for_each(*this, [&](auto& each, hold reason) { latest.delay_to(each->opens_at(owner, cost), reason); });
  return latest;
}

cause_ptr policy_set::rejection(std::int64_t cost, instant now) const noexcept {
  cause_ptr first;
  for_each(*this, [&](auto& each, hold /*reason*/) {
    if (!first) first = each->rejection(cost, now);
  });
  return first;
}

instant policy_set::matters_until(const limiter& owner) const noexcept {
  instant latest = instant::min();
  for_each(*this,
           [&](auto& each, hold /*reason*/) { latest = std::max(latest, each->matters_until(owner)); });
  return latest;
}

bool policy_set::empty() const noexcept {
  bool has_none = true;
  for_each(*this, [&](auto& /*each*/, hold /*reason*/) { has_none = false; });
  return has_none;
}

}  // namespace weir::detail
