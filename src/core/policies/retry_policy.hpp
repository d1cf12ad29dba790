#pragma once

// Decides for a failed task that no other policy has spoken for. While it has retries left, it waits for a
// time that grows with each, less a random share, and joins the back of its priority.

#include <cstdint>
#include <random>
#include <utility>

#include <weir/options.hpp>

#include "core/policies/policy.hpp"

namespace weir::detail {

class retry_policy final : public policy {
 public:
  retry_policy(retry options, std::uint32_t jitter_seed)
      : options_(std::move(options)), jitter_(jitter_seed) {}

  void hear(const attempt_report& report, const limiter& owner, verdict& decided) override;

  [[nodiscard]] std::uint64_t retries() const noexcept { return retries_; }

 private:
  retry options_;
  std::minstd_rand jitter_;
  std::uint64_t retries_ = 0;
};

}  // namespace weir::detail
