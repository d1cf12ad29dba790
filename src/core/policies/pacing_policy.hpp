#pragma once

// Tells the pacer (pacer.hpp) of the refusals that nothing else explains, and holds calls to its pace.
//
// The pacer is made by the first such refusal. Under a stated rate it takes two that are close together,
// since one alone is more likely a stray than a sign that the rate is wrong. The pacer goes again when it
// finds the limit gone, or when all the refusals that it heard turn out to have been one task's own.

#include <cstdint>
#include <memory>
#include <optional>

#include "core/computation.hpp"
#include "core/policies/pacer.hpp"
#include "core/policies/policy.hpp"

namespace weir::detail {

class pacing_policy final : public policy {
 public:
  void hear(const attempt_report& report, const limiter& owner, verdict& decided) override;
  void note_call(const entry& called, const limiter& owner, instant now) override;
  [[nodiscard]] instant opens_at(const limiter& owner, std::int64_t cost) const noexcept override;
  [[nodiscard]] instant matters_until(const limiter& owner) const noexcept override;
  [[nodiscard]] bool is_obsolete(instant now) const noexcept override;

  /// The plan that the next call needs, if it has yet to be made. No grant is due until `complete`.
  [[nodiscard]] std::unique_ptr<computation> start_computation(instant now);
  void complete(computation& done);

 private:
  void hear_refusal(const attempt_report& report, const limiter& owner, const verdict& decided);

  std::optional<pacer> pacer_;
  std::int64_t refusals_heard_ = 0;
  std::int64_t successes_to_forget_stray_ = 0;
  const computation* awaited_ = nullptr;
};

}  // namespace weir::detail
