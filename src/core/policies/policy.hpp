#pragma once

// A policy learns from attempts, and says when the next call may start.
//
// Each limiter has its own policies, made when a report first calls for them (policy_set.cpp). They hear each
// report in a fixed order, and write what should follow into one `verdict`. The first to decide what becomes
// of the task has the last word, and the retry policy decides if no other has.

#include <cstdint>
#include <utility>

#include <weir/detail/cause.hpp>
#include <weir/detail/entry.hpp>

#include "core/attempt_report.hpp"

namespace weir::detail {

class limiter;

/// What becomes of a task whose attempt has failed.
enum class next_step : std::uint8_t {
  undecided,
  settle,    // It reads `verdict::failure`.
  go_first,  // It waits at the front of its priority, after `verdict::delay`.
  yield,     // Likewise, but lets other tasks be called first.
  go_last,   // It waits at the back of its priority, after `verdict::delay`.
};

struct verdict {
  next_step step = next_step::undecided;
  ticks delay{};
  cause_ptr failure{};

  /// If set, the tasks that wait for the same limiter read this.
  cause_ptr failure_of_waiting{};
  /// For how long the limiter starts nothing.
  ticks pause{};

  // For the policies that hear later.
  /// A refusal that a stated quota, or the task itself, accounts for. It says nothing of a hidden limit.
  bool is_explained = false;
  /// How many earlier refusals have turned out to be of that kind.
  std::uint32_t newly_explained = 0;

  void decide(next_step chosen, ticks after = {}) noexcept {
    if (step != next_step::undecided) return;
    step = chosen;
    delay = after;
  }

  void fail(cause_ptr reason) noexcept {
    if (step != next_step::undecided) return;
    step = next_step::settle;
    failure = std::move(reason);
  }
};

class policy {
 public:
  virtual ~policy() = default;

  virtual void hear(const attempt_report& report, const limiter& owner, verdict& decided) = 0;

  /// Follows the limiter's own record of the call.
  virtual void note_call(const entry& /*called*/, const limiter& /*owner*/, instant /*now*/) {}

  /// The earliest time for one more grant, or `never` if a call must begin or end first.
  [[nodiscard]] virtual instant opens_at(const limiter& /*owner*/, std::int64_t /*cost*/) const noexcept {
    return instant::min();
  }

  /// What a task reads, without being called, if it is of no use to wait. Otherwise null.
  [[nodiscard]] virtual cause_ptr rejection(std::int64_t /*cost*/, instant /*now*/) const noexcept {
    return nullptr;
  }

  /// Until when what it knows matters to a key that has no tasks.
  [[nodiscard]] virtual instant matters_until(const limiter& /*owner*/) const noexcept {
    return instant::min();
  }

  /// Whether a new policy would do as well, so that this one can go.
  [[nodiscard]] virtual bool is_obsolete(instant /*now*/) const noexcept { return false; }
};

}  // namespace weir::detail
