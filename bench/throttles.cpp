// Reports how well the queue keeps to limits that it is not told. `weir_throttles [SEEDS [misses]]`.

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "support/quota_service.hpp"
#include "support/service.hpp"

namespace {

using namespace simulation;

// The policies' constants are tuned on seeds below this.
constexpr unsigned first_seed = 4'000'000;

struct settings {
  unsigned seeds;
  bool lists_misses;
};

// The runs of one row.
class tally {
 public:
  void add(double times_ideal, int refused, int succeeded) {
    times_.push_back(times_ideal);
    refusals_.push_back(refused);
    failed_ += tasks - succeeded;
  }

  /// Two cells, each with the median and the worst.
  [[nodiscard]] std::string cells() {
    std::ranges::sort(times_);
    std::ranges::sort(refusals_);
    const std::size_t middle = (times_.size() - 1) / 2;
    std::ostringstream text;
    text << std::fixed << std::setprecision(2) << times_[middle] << " (" << times_.back() << ") | "
         << refusals_[middle] << " (" << refusals_.back() << ')';
    if (failed_ != 0) text << ", " << failed_ << " tasks failed";
    return text.str();
  }

 private:
  std::vector<double> times_;
  std::vector<int> refusals_;
  int failed_ = 0;
};

bool meets_target(setting of_run, const quota_outcome& seen) {
  switch (of_run) {
    case setting::alone: return seen.refused == 0 && seen.times_ideal <= 1.05;
    case setting::beside_another_client: return seen.refused <= 10 && seen.times_ideal <= 1.15;
    case setting::tokens_unknown: return seen.refused <= 10 && seen.times_ideal <= 1.1;
    default: return seen.refused == 0 && seen.times_ideal <= 1.1;
  }
}

void report_quota(setting of_run, counting way, const settings& asked) {
  tally runs;
  int misses = 0;
  for (unsigned seed = first_seed; seed < first_seed + asked.seeds; ++seed) {
    const quota_outcome seen = run_against_quota(way, of_run, seed);
    runs.add(seen.times_ideal, seen.refused, seen.succeeded);
    if (meets_target(of_run, seen)) continue;
    ++misses;
    if (asked.lists_misses) {
      std::cout << "  " << seen.times_ideal << "x, " << seen.refused << " refused: " << seen.service << '\n';
    }
  }
  std::cout << "| " << name_of(of_run) << " | " << name_of(way) << " | " << runs.cells() << " | " << misses
            << " of " << asked.seeds << " |\n";
}

void report_outages(const settings& asked) {
  outage_outcome worst;
  for (unsigned seed = first_seed; seed < first_seed + asked.seeds; ++seed) {
    const outage_outcome seen = run_through_outage(seed);
    worst = {worst.failed + seen.failed, std::max(worst.probes, seen.probes),
             std::max(worst.seconds_to_recover, seen.seconds_to_recover)};
  }
  std::cout << "\nAway for a minute: " << worst.failed << " tasks failed, at most " << worst.probes
            << " probes, back at full speed within " << worst.seconds_to_recover << " s\n";
}

void report_hidden_limit(const std::string& name, spread range, const std::vector<kind>& kinds,
                         const settings& asked) {
  tally paced;
  tally baseline;
  int misses = 0;
  for (unsigned run = 0; run < asked.seeds; ++run) {
    const service drawn = draw_service(range, kinds[run % kinds.size()],
                                       all_waits.at(run / kinds.size() % all_waits.size()), first_seed + run);
    const outcome plain = run_against(drawn, client::aimd);
    baseline.add(plain.times_ideal, plain.refused, plain.succeeded);
    const outcome seen = run_against(drawn);
    paced.add(seen.times_ideal, seen.refused, seen.succeeded);
    if (seen.meets_target()) continue;
    ++misses;
    if (asked.lists_misses) {
      std::cout << "  " << seen.times_ideal << "x, " << seen.refused << " refused: " << drawn.describe()
                << '\n';
    }
  }
  std::cout << "| " << name << " | " << paced.cells() << " | " << misses << " of " << asked.seeds << " | "
            << baseline.cells() << " |\n";
}

std::vector<kind> steady_kinds(change midway = change::none) {
  std::vector<kind> kinds;
  kinds.reserve(steady_limiters.size());
  for (const limiter type : steady_limiters) kinds.push_back({type, midway});
  return kinds;
}

void report_hidden_limits(const settings& asked) {
  std::cout
      << "\n| Hidden limit | Time / ideal | Refused | Runs that miss | AIMD: time / ideal | AIMD: refused |\n"
         "|---|---|---|---|---|---|\n";
  for (const kind& is : steady_kinds()) report_hidden_limit(is.name(), spread::ordinary, {is}, asked);
  report_hidden_limit("penalty period", spread::ordinary, {{limiter::penalty}}, asked);
  report_hidden_limit("halves midway", spread::ordinary, steady_kinds(change::halves), asked);
  report_hidden_limit("doubles midway", spread::ordinary, steady_kinds(change::doubles), asked);
  const std::vector<kind> rates{{limiter::sliding_window}, {limiter::fixed_window}, {limiter::token_bucket}};
  for (const spread range : {spread::minute_windows, spread::two_limits}) {
    report_hidden_limit(name_of(range), range, rates, asked);
  }
  for (const spread range : {spread::mixed_windows, spread::large_queue, spread::network, spread::one_wait}) {
    report_hidden_limit(name_of(range), range, steady_kinds(), asked);
  }
  std::cout << R"(
A run against a hidden limit misses if it takes over 1.3 times the ideal, or has over 30 refusals.
Midway is after 500 tasks. "Two limits" is a rate and a cap of 2 to 10, "mixed windows" 5 to 50 calls
in 1 to 10 s, "large queue" a limit of 50, and "network" 1 to 30 ms of transit each way. With "one wait",
every refusal states the same wait.
)";
}

}  // namespace

int main(int argc, char** argv) {
  const settings asked{static_cast<unsigned>(argc > 1 ? std::max(std::stoi(argv[1]), 1) : 60), argc > 2};
  std::cout
      << std::fixed << std::setprecision(2)
      << "Each cell has the median of the runs, and the worst in brackets.\n\n"
         "| The service | Its count | Time / ideal | Refused | Runs that miss |\n|---|---|---|---|---|\n";
  for (const setting of_run : all_settings) {
    for (const counting way : all_countings) report_quota(of_run, way, asked);
  }
  std::cout << R"(
A run against a stated quota misses if it is refused, or takes over 1.05 times the ideal (1.1 with tokens).
It may have 10 refusals where nothing is told, or beside another client, and then also take 1.15 times.
)";
  report_outages(asked);
  report_hidden_limits(asked);
}
