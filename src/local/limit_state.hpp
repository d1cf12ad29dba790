#pragma once

// The state of a local limit, and the decisions that follow from it. It has no I/O.
//
// Each member keeps a copy, and brings it up to date by applying the others' changes. Whether a task fits is
// for the core's own `limiter` to say. This adds only whose turn it is: a member is granted what fits beside
// the claims of those ahead of it, and then goes to the back. One that misses its turn loses its place.

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/limit_service.hpp"
#include "core/limiter.hpp"
#include "local/limit_change.hpp"

namespace weir::detail::local {

class limit_state {
 public:
  struct revisit {
    std::string key;
    instant at;
  };

  struct answer {
    std::vector<limit_decision> decisions;
    /// When to ask again for each key that it now waits for, unless a change makes that sooner.
    std::vector<revisit> revisits;
    /// Already applied here.
    std::vector<limit_change> changes;
  };

  explicit limit_state(const queue_options& limits);
  limit_state(const limit_state&) = delete;
  limit_state& operator=(const limit_state&) = delete;
  ~limit_state() = default;

  void clear() noexcept;
  void apply(const limit_change& change);

  answer decide(std::int64_t member, const limit_request& request, instant now);

  /// Those that hold or wait for something.
  [[nodiscard]] std::vector<std::int64_t> members() const;
  /// Applies and returns the changes. Its grants count as calls, since it may have made them.
  std::vector<limit_change> remove(std::int64_t member, instant now);

  /// When the member's next task of that key could start, or `never`.
  [[nodiscard]] instant turn_of(std::int64_t member, const std::string& key, instant now) const;

  /// Changes that give an empty state all that still matters of this one.
  [[nodiscard]] std::vector<limit_change> summary(instant now) const;

 private:
  struct shared_limiter {
    explicit shared_limiter(const limiter_rules& rules) noexcept : limits(rules) {}

    /// What all hold, and what those ahead of `member` claim.
    [[nodiscard]] limiter::load load_before(std::int64_t member, instant now) const noexcept;

    limiter limits;  // Has the logs and the pause, and no holders of its own.
    std::map<std::int64_t, part> parts;
  };

  struct pending_turn;

  shared_limiter& limiter_for(const std::string& key);
  void set_part(const limit_change& change);
  void take_place(pending_turn& own, instant now, answer& into);

  limiter_rules queue_rules_;
  limiter_rules key_rules_;
  std::unordered_map<std::string, shared_limiter> limiters_;
  std::map<std::int64_t, std::int64_t> parts_of_members_;  // How many each has.
  std::int64_t last_ticket_ = 0;
};

}  // namespace weir::detail::local
