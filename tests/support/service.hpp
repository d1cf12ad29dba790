#pragma once

// Simulated services with limits that the queue is not told, and a run of 1,000 tasks against one.

#include <array>
#include <cstdint>
#include <string>

#include "support/draw.hpp"

namespace simulation {

enum class limiter : std::uint8_t { sliding_window, fixed_window, token_bucket, at_once, penalty };
enum class change : std::uint8_t { none, halves, doubles };
enum class stated_wait : std::uint8_t { exact, whole_seconds, none };

inline constexpr std::array all_waits{stated_wait::exact, stated_wait::whole_seconds, stated_wait::none};

inline constexpr std::array steady_limiters{limiter::sliding_window, limiter::fixed_window,
                                            limiter::token_bucket, limiter::at_once};

struct kind {
  limiter type;
  change midway = change::none;

  [[nodiscard]] std::string name() const;
};

std::string name_of(stated_wait wait);

/// Times are in seconds.
struct service {
  kind is;
  stated_wait wait = stated_wait::none;
  int allowed = 20;  // Requests in a window, or at once.
  double window = 1;
  int burst = 1;         // Of a token bucket.
  double offset = 0;     // Of a fixed window's edges.
  double penalty = 0;    // For which all is refused after an excess.
  int also_at_once = 0;  // A second limit, if not 0.
  double latency = 0.05;
  double latency_spread = 0;  // As a share of the latency, either way.
  double refusal_latency = 0.005;
  double transit = 0;    // The mean time on the network each way, which varies by half.
  double only_wait = 0;  // If not 0, it is stated in place of the true wait.
  int queue_limit = 8;
  unsigned seed = 0;

  [[nodiscard]] std::string describe() const;
};

/// The ranges from which limits and latencies are drawn. docs/throttles.md states them.
enum class spread : std::uint8_t {
  ordinary,
  mixed_windows,
  minute_windows,
  two_limits,
  large_queue,
  network,
  one_wait
};

std::string name_of(spread range);
service draw_service(spread range, kind is, stated_wait wait, unsigned seed);

struct outcome {
  int succeeded = 0;
  int refused = 0;
  /// Against a client that knows the limit, and starts each request at the first moment that it may.
  double times_ideal = 0;
  double ideal_seconds = 0;

  [[nodiscard]] bool meets_target() const {
    return succeeded == tasks && refused <= 30 && times_ideal <= 1.3;
  }
};

enum class client : std::uint8_t { adaptive, aimd };

outcome run_against(const service& other_side, client kind_of_client = client::adaptive);

}  // namespace simulation
