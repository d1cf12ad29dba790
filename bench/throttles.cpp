// Reports how well the queue finds limits that it is not told. `weir_throttles [SEEDS [misses]]`.

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

#include "support/service.hpp"

namespace {

using namespace simulation;

// The pacer's constants are tuned on seeds below this.
constexpr unsigned first_seed = 3'000'000;

struct settings {
  unsigned seeds;
  bool lists_misses;
};

template <class Number>
Number percentile(std::vector<Number> values, std::size_t percent) {
  std::ranges::sort(values);
  return values[(values.size() - 1) * percent / 100];
}

void report_kind(spread range, kind is, const settings& asked) {
  std::vector<double> times;
  std::vector<int> refusals;
  int misses = 0;
  int failed_tasks = 0;
  unsigned seed = first_seed;
  for (const stated_wait wait : all_waits) {
    for (unsigned run = 0; run < asked.seeds; ++run) {
      const service drawn = draw_service(range, is, wait, seed++);
      const outcome seen = run_against(drawn);
      times.push_back(seen.times_ideal);
      refusals.push_back(seen.refused);
      failed_tasks += tasks - seen.succeeded;
      if (seen.meets_target()) continue;
      ++misses;
      if (!asked.lists_misses) continue;
      std::cout << "  " << seen.times_ideal << "x of " << seen.ideal_seconds << " s, " << seen.refused
                << " refused: " << drawn.describe() << '\n';
    }
  }
  std::cout << "| " << name_of(range) << " | " << is.name() << " | " << percentile(times, 50) << " | "
            << percentile(times, 100) << " | " << percentile(refusals, 50) << " | "
            << percentile(refusals, 100) << " | " << misses << " of " << times.size() << " |\n";
  if (failed_tasks != 0) std::cout << "  " << failed_tasks << " tasks failed\n";
}

void report_known_api(bool is_told) {
  const service api{.is = {limiter::sliding_window},
                    .wait = stated_wait::whole_seconds,
                    .also_at_once = 5,
                    .latency_spread = 0.5,
                    .queue_limit = is_told ? 5 : 16};
  const outcome seen = run_against(api, is_told);
  std::cout << "20 a second and 5 at once, " << (is_told ? "told: " : "not told: ") << seen.succeeded
            << " done, " << seen.refused << " refused, " << seen.times_ideal << "x ideal\n";
}

}  // namespace

int main(int argc, char** argv) {
  const settings asked{static_cast<unsigned>(argc > 1 ? std::max(std::stoi(argv[1]), 1) : 100), argc > 2};
  std::cout << std::fixed << std::setprecision(2);
  report_known_api(true);
  report_known_api(false);
  std::cout
      << "\n| Spread | Service | Median time / ideal | Worst | Median refused | Most | Runs that miss |\n"
         "|---|---|---|---|---|---|---|\n";
  for (const spread range : {spread::ordinary, spread::mixed_windows}) {
    for (const kind& is : all_kinds()) report_kind(range, is, asked);
  }
  for (const spread range : {spread::minute_windows, spread::two_limits}) {
    for (const limiter type : {limiter::sliding_window, limiter::fixed_window, limiter::token_bucket}) {
      report_kind(range, {type}, asked);
    }
  }
  for (const spread range : {spread::large_queue, spread::network, spread::one_wait}) {
    for (const limiter type : steady_limiters) report_kind(range, {type}, asked);
  }
}
