#pragma once

// Waits for the other side to come back.
//
// The first `outage` pauses the limiter. From then on calls go one at a time, as probes, and each that meets
// the outage is followed by a longer pause. Tasks that have met it yield, so each probe is another task where
// there is one. A probe's success ends the outage. Calls from before it began prove nothing either way.
//
// The last probe is due at `outage_wait`. If it fails too, the waiting tasks fail, and the outage is
// forgotten. A task that meets an outage again after the others were served has an ordinary failure.

#include <cstdint>
#include <vector>

#include "core/policies/policy.hpp"

namespace weir::detail {

class outage_policy final : public policy {
 public:
  void hear(const attempt_report& report, const limiter& owner, verdict& decided) override;
  void note_call(const entry& called, const limiter& owner, instant now) override;
  [[nodiscard]] instant opens_at(const limiter& owner, std::int64_t cost) const noexcept override;
  [[nodiscard]] instant matters_until(const limiter& owner) const noexcept override;
  [[nodiscard]] bool is_obsolete(instant now) const noexcept override;

  [[nodiscard]] bool is_away() const noexcept { return is_away_; }

 private:
  void hear_probe(const attempt_report& report, const limiter& owner, verdict& decided);
  void begin(const attempt_report& report, const limiter& owner, verdict& decided);
  void wait_or_give_up(const attempt_report& report, const limiter& owner, verdict& decided);
  void end(instant now) noexcept;

  bool is_away_ = false;
  std::int64_t calls_before_ = 0;  // The calls made before the last outage was known.
  instant since_{};                // When it began or, once it is over, when it ended.
  ticks interval_{};
  instant next_probe_{};
  instant last_probe_{};
  std::vector<const entry*> probes_;  // Under way.
};

}  // namespace weir::detail
