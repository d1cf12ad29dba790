#pragma once

// Simulated services that state their quotas in each reply, and a run of 1,000 tasks against one.

#include <array>
#include <cstdint>
#include <string>

namespace simulation {

enum class counting : std::uint8_t {
  fixed_window,
  sliding_window,            // Its reset is when the newest call expires.
  sliding_window_by_oldest,  // Its reset is when the oldest call expires.
  bucket
};

inline constexpr std::array all_countings{counting::fixed_window, counting::sliding_window,
                                          counting::sliding_window_by_oldest, counting::bucket};

enum class setting : std::uint8_t {
  alone,
  beside_another_client,  // Which calls at random times, at a third of the quota's rate.
  // These have a quota of tokens too, and calls that cost from 1 to 100.
  tokens_told,      // The queue is given both rates and each cost, and reads no quota.
  tokens_reported,  // It is given each cost, and reads the quotas.
  tokens_unknown    // It only reads the quotas.
};

inline constexpr std::array all_settings{setting::alone, setting::beside_another_client, setting::tokens_told,
                                         setting::tokens_reported, setting::tokens_unknown};

std::string name_of(counting way);
std::string name_of(setting of_run);

struct quota_outcome {
  int succeeded = 0;
  /// Of the calls that were made after the first reply.
  int refused = 0;
  /// Against a client that knows all, and leaves another client its third.
  double times_ideal = 0;
  std::string service;
};

/// docs/throttles.md states the ranges from which `seed` draws the service.
quota_outcome run_against_quota(counting way, setting of_run, unsigned seed);

struct outage_outcome {
  int failed = 0;
  int probes = 0;
  /// From the service's return until the queue runs at its limit again.
  double seconds_to_recover = 0;
};

/// The service is away for about a minute in mid-run.
outage_outcome run_through_outage(unsigned seed);

}  // namespace simulation
