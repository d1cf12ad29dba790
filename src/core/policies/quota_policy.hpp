#pragma once

// Keeps to the quotas that the other side states. Each is followed by a `stated_quota`, and a call starts
// only when all of them cover it.

#include <cstdint>
#include <vector>

#include "core/policies/policy.hpp"
#include "core/policies/stated_quota.hpp"

namespace weir::detail {

class quota_policy final : public policy {
 public:
  void hear(const attempt_report& report, const limiter& owner, verdict& decided) override;
  [[nodiscard]] instant opens_at(const limiter& owner, std::int64_t cost) const noexcept override;
  [[nodiscard]] cause_ptr rejection(std::int64_t cost, instant now) const noexcept override;
  [[nodiscard]] instant matters_until(const limiter& owner) const noexcept override;
  [[nodiscard]] bool is_obsolete(instant /*now*/) const noexcept override { return quotas_.empty(); }

  /// Until when the replies themselves say that nothing is left, whoever asks.
  [[nodiscard]] instant spent_until() const noexcept;

 private:
  std::vector<stated_quota> quotas_;
  cause_ptr rejection_ = cause_of(errc::throttled, "a stated quota is spent for longer than max_pause");
};

}  // namespace weir::detail
