#include "batch/limits.hpp"

#include <algorithm>
#include <cmath>

#include "system/descriptor.hpp"

namespace cli {
namespace {

// Requests do not all take equally long to arrive, so each window is widened by this share, up to a bound.
constexpr double jitter_margin = 0.03;
constexpr seconds widest_margin{1};

// A timer is late by a fraction of a millisecond, which would slow a rate that had finer steps.
constexpr seconds finest_step = std::chrono::milliseconds{10};

std::vector<weir::rate> paced(const std::vector<rate>& rates) {
  std::vector<weir::rate> all;
  if (rates.empty()) return all;
  for (const rate& each : rates) {
    all.push_back({each.starts, each.window + std::min(each.window * jitter_margin, widest_margin)});
  }
  const rate& shortest = *std::ranges::min_element(rates, {}, &rate::window);
  const seconds apart = shortest.window / shortest.starts;
  const auto together = static_cast<std::int64_t>(std::ceil(finest_step / apart));
  if (together < shortest.starts) all.push_back({together, apart * together});
  return all;
}

}  // namespace

weir::queue_options queue_options_for(const limit_options& limits) {
  weir::queue_options options{
      .limit = limits.jobs, .rates = paced(limits.rates), .per_key_rates = paced(limits.per_rates)};
  if (limits.per_jobs) options.per_key_limit = *limits.per_jobs;
  options.retry.retries = limits.retries;
  options.retry.delay = limits.retry_delay;
  options.retry.max_delay = std::max(options.retry.max_delay, options.retry.delay);
  options.throttle.max_pause = limits.max_pause;
  return options;
}

int jobs_that_fit(int jobs, work_kind kind) {
  constexpr std::int64_t reserved = 32;
  // Two pipes and a process; or connections, a lookup's pair of sockets, and the files to send and to save.
  const std::int64_t for_each_job = kind == work_kind::run ? 3 : 6;
  const std::int64_t available = raise_descriptor_limit(reserved + (jobs * for_each_job)) - reserved;
  return static_cast<int>(std::clamp<std::int64_t>(available / for_each_job, 1, jobs));
}

}  // namespace cli
