#include "core/policies/quota_policy.hpp"

#include <algorithm>
#include <cstddef>

#include <weir/quota.hpp>

namespace weir::detail {
namespace {

// For one key. Further names are ignored, so that a reply cannot make each call cost more and more.
constexpr std::size_t most_quotas = 32;

}  // namespace

void quota_policy::hear(const attempt_report& report, const limiter& owner, verdict& decided) {
  if (report.outcome != attempt_outcome::under_way) {
    for (stated_quota& each : quotas_) decided.is_explained |= each.hear_end(report, owner);
    std::erase_if(quotas_, [](const stated_quota& each) { return each.is_gone(); });
    return;
  }
  auto found =
      std::ranges::find_if(quotas_, [&](const stated_quota& each) { return each.is(*report.stated); });
  if (found == quotas_.end()) {
    if (quotas_.size() == most_quotas) return;
    found = quotas_.emplace(found, *report.stated, owner);
  }
  found->hear_statement(report, owner);
}

instant quota_policy::opens_at(const limiter& owner, std::int64_t cost) const noexcept {
  instant latest = instant::min();
  for (const stated_quota& each : quotas_) latest = std::max(latest, each.opens_at(owner, cost));
  return latest;
}

cause_ptr quota_policy::rejection(std::int64_t cost, instant now) const noexcept {
  const auto is_hopeless = [&](const stated_quota& each) { return each.is_out_of_reach(cost, now); };
  return std::ranges::any_of(quotas_, is_hopeless) ? rejection_ : nullptr;
}

instant quota_policy::matters_until(const limiter& /*owner*/) const noexcept {
  instant latest = instant::min();
  for (const stated_quota& each : quotas_) latest = std::max(latest, each.matters_until());
  return latest;
}

instant quota_policy::spent_until() const noexcept {
  instant latest = instant::min();
  for (const stated_quota& each : quotas_) latest = std::max(latest, each.spent_until());
  return latest;
}

}  // namespace weir::detail
