#include "batch/limits.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>
#include <variant>

#include <fmt/core.h>

#include "input/input_errors.hpp"
#include "input/text.hpp"
#include "system/descriptor.hpp"

namespace cli {
namespace {

// Requests do not all take equally long to arrive, so each window is widened by this share, up to a bound.
constexpr double jitter_margin = 0.03;
constexpr seconds widest_margin{1};

// A timer is late by a fraction of a millisecond, which would slow a rate that had finer steps.
constexpr seconds finest_step = std::chrono::milliseconds{10};

std::vector<weir::rate> widened(const std::vector<rate>& rates) {
  std::vector<weir::rate> all;
  all.reserve(rates.size() + 1);
  for (const rate& each : rates) {
    all.push_back({each.starts, each.window + std::min(each.window * jitter_margin, widest_margin)});
  }
  return all;
}

std::vector<weir::rate> paced(const std::vector<rate>& rates) {
  std::vector<weir::rate> all = widened(rates);
  if (rates.empty()) return all;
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
  options.cost_rates = widened(limits.cost_rates);
  options.outage_wait = limits.server_wait;
  return options;
}

weir::queue_options holder_options_for(const batch_options& options) {
  const std::int64_t jobs = options.limits.jobs;
  if (group_size(options) > 1) return {.limit = (jobs + 1) * group_size(options)};
  // With keys there is more room, since some of them may be held back.
  return {.limit = (options.limits.per ? 16 : 4) * jobs,
          .per_key_limit = 2 * std::min(jobs, std::int64_t{share_of_key(options.limits)})};
}

int share_of_key(const limit_options& limits) {
  return std::min(limits.jobs, limits.per_jobs.value_or(limits.jobs));
}

int group_size(const batch_options& options) {
  constexpr int largest_group = 5000;  // About what the system's limit on arguments allows.
  const auto* run = std::get_if<run_options>(&options.work);
  return run == nullptr ? 1 : std::min(run->most_items, largest_group);
}

std::int64_t cost_of(const item& input, const text_template& cost, const limit_options& limits) {
  constexpr double largest_cost = 1e12;
  const std::string filled = cost.expand(input);
  const std::string_view text = trimmed(filled);
  double value = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  if (end != text.data() + text.size() || std::isnan(value) || value < 0 || value > largest_cost) {
    throw item_error(fmt::format("its --cost is '{}', which is not a number from 0 to 10^12", excerpt(text)));
  }
  const auto whole = static_cast<std::int64_t>(std::ceil(value));
  for (const rate& each : limits.cost_rates) {
    if (whole <= each.starts) continue;
    throw item_error(
        fmt::format("its --cost of {} is more than all the {} of --cost-rate", whole, each.starts));
  }
  return whole;
}

int jobs_that_fit(int jobs, work_kind kind) {
  constexpr std::int64_t reserved = 32;
  // Two pipes and a process; or connections, a lookup's pair of sockets, and the files to send and to save.
  const std::int64_t for_each_job = kind == work_kind::run ? 3 : 6;
  const std::int64_t available = raise_descriptor_limit(reserved + (jobs * for_each_job)) - reserved;
  return static_cast<int>(std::clamp<std::int64_t>(available / for_each_job, 1, jobs));
}

}  // namespace cli
