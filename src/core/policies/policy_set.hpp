#pragma once

// The policies of one limiter. A new policy gets a member here, a place in `for_each`, and a line in `hear`
// and in `is_needed_for` that says which report calls for it.

#include <cstdint>
#include <memory>

#include <weir/stats.hpp>

#include "core/policies/outage_policy.hpp"
#include "core/policies/pacing_policy.hpp"
#include "core/policies/policy.hpp"
#include "core/policies/quota_policy.hpp"
#include "core/policies/throttle_policy.hpp"

namespace weir::detail {

/// When one more call may start, and what keeps it waiting until then.
struct opening {
  instant at = instant::min();
  hold reason = hold::nothing;

  void delay_to(instant time, hold why) noexcept {
    if (time > at) *this = {time, why};
  }
};

class policy_set {
 public:
  /// Whether a limiter that has no policies needs one for this report.
  [[nodiscard]] static bool is_needed_for(const attempt_report& report) noexcept {
    return report.is_own && report.outcome != attempt_outcome::succeeded &&
           report.outcome != attempt_outcome::failed;
  }

  // As in `policy`, over all of them.
  void hear(const attempt_report& report, const limiter& owner, verdict& decided);
  void note_call(const entry& called, const limiter& owner, instant now);
  [[nodiscard]] opening opens(const limiter& owner, std::int64_t cost) const noexcept;
  [[nodiscard]] cause_ptr rejection(std::int64_t cost, instant now) const noexcept;
  [[nodiscard]] instant matters_until(const limiter& owner) const noexcept;

  [[nodiscard]] bool empty() const noexcept;

  // Null while there is none.
  [[nodiscard]] const quota_policy* quotas() const noexcept { return quota_.get(); }
  [[nodiscard]] const outage_policy* outages() const noexcept { return outage_.get(); }
  [[nodiscard]] pacing_policy* pacing() noexcept { return pacing_.get(); }

 private:
  /// In the order in which they hear, each with the reason that it gives for holding a task.
  template <class Self, class Visitor>
  static void for_each(Self& self, Visitor visit) {
    if (self.quota_) visit(self.quota_, hold::quota);
    if (self.outage_) visit(self.outage_, hold::outage);
    if (self.throttle_) visit(self.throttle_, hold::throttle);
    if (self.pacing_) visit(self.pacing_, hold::throttle);
  }

  std::unique_ptr<quota_policy> quota_;
  std::unique_ptr<outage_policy> outage_;
  std::unique_ptr<throttle_policy> throttle_;
  std::unique_ptr<pacing_policy> pacing_;
};

}  // namespace weir::detail
