#include "core/policies/retry_policy.hpp"

#include <algorithm>
#include <cmath>

#include "core/entry_extras.hpp"

namespace weir::detail {

void retry_policy::hear(const attempt_report& report, const limiter& /*owner*/, verdict& decided) {
  if (decided.step != next_step::undecided) return;
  // A lost lease is not the task's fault.
  if (report.stopped == stop_reason::lease_lost) return decided.decide(next_step::go_first);
  if (!report.may_retry) return decided.fail(report.failure);

  ++retries_;
  const double chance = std::uniform_real_distribution<double>{}(jitter_);
  const duration grown = options_.delay * std::pow(options_.factor, extras_of(*report.task).retries++);
  const duration bounded = std::min({grown, options_.max_delay, duration{century}});
  decided.decide(next_step::go_last, to_ticks(bounded * (1 - (options_.jitter * chance))));
}

}  // namespace weir::detail
