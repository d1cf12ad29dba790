#include "core/policies/pacer_models.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace weir::detail {
namespace {

// How common each kind of model is. Only the ratios matter.
constexpr double sliding_share = 0.3;
constexpr double fixed_share = 0.2;
constexpr double bucket_share = 0.5;

struct window_length {
  double seconds;
  double share;
};

constexpr std::array<window_length, 8> usual_windows{
    {{1, 0.7}, {2, 0.05}, {5, 0.04}, {10, 0.05}, {30, 0.01}, {60, 0.08}, {900, 0.005}, {3600, 0.005}}};
constexpr int phases = 32;

// Any other window is near one of these, which run from a tenth of a second to ten minutes.
constexpr int odd_windows = 64;
constexpr double shortest_window = 0.1;
constexpr double window_spacing = 1.148;
constexpr double odd_window_share = 0.001;

// Buckets fill at anything from one token a minute to 15,000 a second.
constexpr int buckets = 400;
constexpr double slowest_token = 60;
constexpr double bucket_spacing = 1.035;
constexpr std::size_t bucket_lookback = 256;  // Calls before a round that may still weigh on a bucket.

// Rates are log-normal, and few buckets hold more than some seconds' worth. Some hold only a call or two.
constexpr double usual_rate = 25;
constexpr double rate_spread = 1.5;
constexpr double usual_bucket_seconds = 2;
constexpr double small_bucket_share = 0.2;

// How far off a load may be: in calls, and as a share of those that it counts.
constexpr double count_error = 0.4;
constexpr double window_error_share = 0.02;
constexpr double bucket_error_share = 0.012;

// The density over the rate's logarithm. Its tails are heavy, so that evidence can always outweigh it.
double chance_of_rate(double rate) noexcept {
  const double distance = std::log(rate / usual_rate) / rate_spread;
  return 0.37 / rate_spread / std::pow(1 + (distance * distance / 4), 2.5);
}

std::vector<limit_model> make_models() {
  using enum limit_model::kind;
  std::vector<limit_model> made;
  for (const auto [seconds, share] : usual_windows) {
    made.push_back({sliding_window, seconds, 0, sliding_share * share});
    for (int phase = 0; phase < phases; ++phase) {
      made.push_back(
          {fixed_window, seconds, static_cast<double>(phase) / phases, fixed_share * share / phases});
    }
  }
  for (int step = 0; step < odd_windows; ++step) {
    made.push_back({sliding_window, shortest_window * std::pow(window_spacing, step), 0,
                    sliding_share * odd_window_share});
  }
  for (int step = 0; step < buckets; ++step) {
    const double period = slowest_token / std::pow(bucket_spacing, step);
    made.push_back(
        {token_bucket, period, 0, bucket_share * chance_of_rate(1 / period) * std::log(bucket_spacing)});
  }
  return made;
}

// `start_of` gives the time from which calls count against one made at a given time. It stays the same for
// `steady_for` from that start.
reading read_window(const evidence& seen, double edge_error, double steady_for, auto start_of) noexcept {
  const std::vector<double>& calls = seen.accepted;
  const auto load_at = [&](double time) {
    const double start = start_of(time);
    return seen.forgotten_since(start) +
           static_cast<double>(calls.end() - std::ranges::upper_bound(calls, start)) + 1;
  };
  reading loads{.refused = load_at(0),
                .shut_until = load_at(std::max(seen.shut_until - edge_error, 0.0)),
                .said_open_by = load_at(seen.said_open_by + edge_error),
                .seen_open_by = load_at(seen.seen_open_by + edge_error)};
  auto call = calls.begin() + static_cast<std::ptrdiff_t>(seen.round_begins);
  for (auto oldest = std::upper_bound(calls.begin(), call, start_of(*call)); call != calls.end(); ++call) {
    const double start = start_of(*call);
    while (call + 1 != calls.end() && call[1] < start + steady_for) ++call;  // The last has the most load.
    while (oldest != call && *oldest <= start) ++oldest;
    loads.most_accepted =
        std::max(loads.most_accepted, seen.forgotten_since(start) + static_cast<double>(call - oldest + 1));
  }
  loads.error = count_error + (window_error_share * loads.refused);
  return loads;
}

// The load is the tokens that are missing.
reading read_bucket(const evidence& seen, double rate) noexcept {
  const std::vector<double>& calls = seen.accepted;
  double most = 0;
  double missing = 0;
  double last_call = calls.front();
  double last_full = last_call;
  const auto load_at = [&](double time) { return std::max(missing - (rate * (time - last_call)), 0.0) + 1; };
  for (std::size_t call = seen.round_begins - std::min(seen.round_begins, bucket_lookback);
       call < calls.size(); ++call) {
    missing = load_at(calls[call]);
    last_call = calls[call];
    if (missing <= 1) last_full = last_call;
    if (call >= seen.round_begins) most = std::max(most, missing);
  }
  return {.most_accepted = most,
          .refused = load_at(0),
          .shut_until = load_at(seen.shut_until),
          .said_open_by = load_at(seen.said_open_by),
          .seen_open_by = load_at(seen.seen_open_by),
          .error = count_error + (bucket_error_share * rate * -last_full)};
}

}  // namespace

reading limit_model::read(const evidence& seen, double clock) const noexcept {
  if (is == kind::token_bucket) return read_bucket(seen, 1 / period);
  if (is == kind::sliding_window) {
    constexpr double hair = 1e-6;  // A call made exactly a window ago no longer counts.
    return read_window(seen, 0, 0, [&](double time) { return time - period + hair; });
  }
  const double edge = (phase * period) - std::fmod(clock, period);
  return read_window(seen, period / phases / 2, period, [&](double time) {
    return edge + (period * std::floor((time - edge) / period)) - 1e-9;
  });
}

double limit_model::rate_under(double limit) const noexcept {
  if (is == kind::token_bucket) return 1 / period;
  return std::max(std::floor(limit), 1.0) / period;
}

double limit_model::chance_of(double limit) const noexcept {
  if (is != kind::token_bucket) return chance_of_rate(rate_under(limit)) / limit;
  const double usual = 1 + (usual_bucket_seconds / period);
  return ((1 - small_bucket_share) / (usual * std::pow(1 + (limit / usual), 2))) +
         (small_bucket_share / (limit * limit));
}

std::span<const limit_model> all_models() {
  static const std::vector<limit_model> models = make_models();
  return models;
}

}  // namespace weir::detail
