#pragma once

#include <cstdint>
#include <string>

#include "core/limiter.hpp"

namespace weir::detail::local {

/// A member's place among those that wait for one limiter.
struct place {
  std::int64_t ticket = 0;  // The lower goes first. 0 if it has no place.
  limiter::load first;      // Its next task. Nothing, if that only waits for the limiter of all tasks.
  limiter::load claimed;    // All that it waits for, which those behind must leave room for.
  instant expires{};
};

/// One member's part in one limiter.
struct part {
  limiter::load held;
  place waiting;
};

/// One step in the history of a limit: a member's part in one limiter, and what was spent from that limiter.
struct limit_change {
  std::string key{};        // Empty for the limiter of all tasks.
  std::int64_t member = 0;  // 0 if it changes nobody's part.
  part now_has{};
  instant at{};
  std::int64_t calls = 0;
  std::int64_t cost = 0;
  cost_refund refund{};
  instant paused_until = instant::min();
};

}  // namespace weir::detail::local
