#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <weir/detail/units.hpp>
#include <weir/failure.hpp>
#include <weir/shared_limit.hpp>

// These are aggregates for designated initialisers: their order is API, and new fields go last.
// Counts take any integer type, and durations any std::chrono type.

namespace weir {

struct event;

/// At most `calls` calls in any stretch of time as long as `window`. In a cost rate, `calls` is a sum of
/// costs.
struct rate {
  detail::integer calls = 0;
  detail::duration window{};
};

namespace detail {

/// A `std::vector<rate>` that names the mistake in `{20, 1s}`.
struct rate_list : std::vector<rate> {
  using vector::vector;
  rate_list(std::vector<rate> rates) noexcept : vector(std::move(rates)) {}

  template <class Rep, class Period>
  rate_list(integer /*calls*/, std::chrono::duration<Rep, Period> /*window*/) {
    static_assert(sizeof(Rep) == 0,
                  "weir: rates are a list, so one rate needs two pairs of braces: {{20, 1s}}");
  }
};

}  // namespace detail

/// When and how soon a failed task is called again.
struct retry {
  /// Attempts after the first.
  detail::integer retries = 0;
  /// The wait before the first retry.
  detail::duration delay = std::chrono::seconds{1};
  /// Each wait is this many times the one before.
  double factor = 2;
  detail::duration max_delay = std::chrono::seconds{60};
  /// Each wait is shortened by a random share of itself, up to this.
  double jitter = 0.25;
  /// If set, only failures that it accepts are retried.
  std::function<bool(const failure&)> when{};
};

/// How the queue answers a task that returns `throttled(...)`.
struct throttle {
  /// A task refused this many times reads `errc::throttled`.
  detail::integer max_attempts = 20;
  /// The pause when the other side states none.
  detail::duration default_pause = std::chrono::seconds{1};
  /// A request for a longer pause fails the task and, until that pause ends, the others of its key or queue.
  detail::duration max_pause = std::chrono::hours{1};
  /// Whether to find the other side's limit and keep below it.
  bool adaptive = true;
};

struct queue_options {
  /// The most weight that runs at once.
  detail::integer limit = 2;
  /// The most tasks that wait. Retries may exceed it.
  detail::integer max_pending = detail::integer::max;
  /// All of these hold at once.
  detail::rate_list rates{};
  /// The most weight that runs at once under one key.
  detail::integer per_key_limit = detail::integer::max;
  detail::rate_list per_key_rates{};
  /// For each attempt, from its call.
  std::optional<detail::duration> timeout{};
  weir::retry retry{};
  weir::throttle throttle{};
  /// Whether the queue begins paused.
  bool paused = false;
  /// Gets each failure that nobody read, other than a cancellation. By default, prints one line.
  std::function<void(const failure&)> on_unobserved_failure{};
  /// If set, the limits, rates, pauses and spent quotas hold across all the queues that name it.
  shared_limit shared{};
  /// Like `rates`, over the sum of the calls' costs.
  detail::rate_list cost_rates{};
  detail::rate_list per_key_cost_rates{};
  /// How long tasks wait for an outage to end before they read `errc::unavailable`.
  detail::duration outage_wait = std::chrono::minutes{5};
  /// Whether keys take turns within a priority. Otherwise tasks start in the order of their arrival.
  bool fair_keys = false;
  /// The most tasks that wait under one key.
  detail::integer per_key_max_pending = detail::integer::max;
  /// A task that has not started within this time reads `errc::timed_out`, and is never called.
  std::optional<detail::duration> max_wait{};
  /// Hears what happens to each task, and why the queue waits.
  std::function<void(const event&)> on_event{};
};

struct task_options {
  /// Higher goes first.
  int priority = 0;
  /// The share of the limit that the task takes.
  detail::integer weight = 1;
  /// Tasks with equal keys share the per-key limit, rates and throttle pauses. The call copies it.
  std::string_view key{};
  /// Replaces the queue's timeout.
  std::optional<detail::duration> timeout{};
  /// What each call is expected to spend of the cost rates, and of quotas that count cost.
  detail::integer cost = 1;
  /// Shown in events. The call copies it.
  std::string_view name{};
};

/// `task_options` that own their strings.
struct item_options {
  int priority = 0;
  detail::integer weight = 1;
  std::string key{};
  std::optional<detail::duration> timeout{};
  detail::integer cost = 1;
  std::string name{};

  /// The result views this object's strings.
  operator task_options() const noexcept { return {priority, weight, key, timeout, cost, name}; }
};

/// One key's own bounds. Each one that is left out stays as the queue's `per_key_` option has it.
struct key_limits {
  std::optional<detail::integer> limit{};
  detail::rate_list rates{};
  detail::rate_list cost_rates{};
};

struct map_options {
  /// Whether the first failure cancels the rest.
  bool fail_fast = false;
};

struct stream_options {
  /// Whether results come in input order, not as they finish.
  bool ordered = false;
  /// The most items taken from the input but not yet read. By default twice the limit, and more while items
  /// wait for a retry or their key.
  std::optional<detail::integer> window{};
};

}  // namespace weir
