#pragma once

// Finds the other side's limit from its refusals.
//
// The calls between two pauses are a round, and the round's first refusal is its signal. The refusals of
// calls that were already under way only add detail to it, so a burst of refusals is one signal.
//
// 1. When calls resume, the signal is weighed against every way in which the other side may count: windows
//    of many lengths, token buckets of many rates, and a cap on calls at once (pacer_belief.hpp).
// 2. The round keeps to the cap, if that is likely. Otherwise it spaces its calls evenly, a little below
//    the rate that is expected to lose least. Even spacing suits windows and buckets alike.
// 3. Once successes have paid for the signal, in refusals and in time, the bound rises in ever larger
//    steps. That ends in the next signal, or else the limit is evidently gone, and so is the pacer.
//
// Where a refusal is likely, a trial call goes alone, so that being wrong costs one refusal and not a burst.
// Refusals that come at random say nothing of a limit, and only pause the queue.

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "core/call_log.hpp"
#include "core/policies/pacer_belief.hpp"
#include "core/policies/pacer_history.hpp"

namespace weir::detail {

class pacer {
 public:
  struct call {
    std::int64_t number;   // In the limiter's log.
    std::int64_t at_once;  // Itself included. 0 for a call of another limiter.
  };

  struct refusal {
    call refused;
    instant at;
    ticks pause;
    bool stated;
  };

  /// Rates are in calls a second, and plain numbers that are times are in seconds. A bound of 0 is off.
  struct bounds {
    double rate = 0;
    double cap = 0;
  };

  /// What a round makes of the signal before it.
  struct plan {
    belief believed;
    bounds chosen;
    bool is_guess = false;  // Whether its cap has yet to be confirmed.
    /// What the rate rises to each time that it has held for a while, the last first.
    std::vector<double> better_rates;
  };

  /// `earlier` holds at least the call whose refusal is noted next.
  pacer(const call_log& earlier, std::int64_t under_way)
      : history_(earlier, under_way), epoch_(history_.time_of(1)) {}

  /// The earliest time for one more grant, or `never` if a call must begin or end first.
  [[nodiscard]] instant opens_at(std::int64_t reserved, std::int64_t under_way) const noexcept;

  // A round's first call needs a plan, which takes milliseconds to make. A copy of the pacer can make it
  // ahead of the call. Otherwise `note_call` does.
  [[nodiscard]] bool needs_plan() const noexcept { return round_.calls == 0 && !plan_; }
  [[nodiscard]] plan make_plan(instant now) const;
  void set_plan(plan made) { plan_ = std::move(made); }

  /// `under_way` includes this call.
  void note_call(instant now, std::int64_t under_way);
  void note_success(const call& accepted, instant now);
  void note_refusal(const refusal& heard);

  [[nodiscard]] bool is_obsolete() const noexcept;

 private:
  struct round {
    std::int64_t first_number = 0;  // 0 for all that came before the pacer.
    std::int64_t calls = 0;
    std::int64_t successes = 0;
    instant began{};

    // Trial calls, by their places in the round, or 0.
    std::int64_t trial_after_pause = 0;
    std::int64_t trial_after_cap = 0;

    bool is_guess = false;    // Whether its cap has yet to be confirmed.
    bool is_doubted = false;  // Whether there may be no limit at all.
    int steps = 0;
    instant step_began{};
    std::int64_t successes_before_step = 0;
  };

  struct signal {
    refusal first{};
    instant called_at{};
    round ended{};
    bounds in_force{};
    belief believed{};        // Before it.
    double pause_before = 0;  // That of the signal before.
    instant resumes{};

    [[nodiscard]] double pause() const noexcept { return seconds_in(resumes - called_at); }
    [[nodiscard]] double refusal_took() const noexcept { return seconds_in(first.at - called_at); }
  };

  // Holding calls back.
  [[nodiscard]] double gap() const noexcept;
  [[nodiscard]] double long_while() const noexcept;
  [[nodiscard]] bool awaits_trial(std::int64_t reserved) const noexcept;

  // Taking a signal.
  [[nodiscard]] bool is_still_shut(std::int64_t refused) const noexcept;
  void blame(const refusal& heard) noexcept;
  void wait_longer(const refusal& heard) noexcept;

  // Setting a round's bounds.
  void begin_round(instant now);
  void choose_bounds(plan& made, instant now) const;
  [[nodiscard]] double best_rate(const belief& believed, double survived) const;
  [[nodiscard]] double plausible(double rate, instant now) const noexcept;

  // Raising them.
  void note_latency(double took) noexcept;
  [[nodiscard]] bool has_proved_step(instant now) const noexcept;
  [[nodiscard]] bool has_paid_for_signal(instant now) const noexcept;
  void begin_step(instant now) noexcept;
  void step_up(instant now) noexcept;

  call_history history_;
  instant epoch_;  // Fixed windows are placed from here, so that nothing depends on the clock's own zero.
  belief belief_;
  signal signal_;
  round round_;
  bounds bounds_;
  std::vector<double> better_rates_;
  std::optional<plan> plan_;  // For the round that has yet to begin.

  double latency_ = 0;  // The least of the round, so that one slow call does not space out the rest.
  double slowest_lately_ = 0;
  double refusals_owed_ = 0;
  instant last_call_{};
  instant next_call_ = instant::min();
};

}  // namespace weir::detail
