#include "local/limit_state.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace weir::detail::local {
namespace {

// How often a waiting member says that it is still there, and how late it may be.
constexpr ticks place_patience = std::chrono::milliseconds{500};

limiter_rules shared_rules(std::int64_t limit, const std::vector<rate>& rates,
                           const std::vector<rate>& cost_rates) {
  return {.limit = limit,
          .rates = rates,
          .spare_records = 1,
          .cost_rates = cost_rates,
          .slack = real_clock_slack};
}

}  // namespace

/// One holding of a request, while its wants are decided.
struct limit_state::pending_turn {
  [[nodiscard]] bool admits(const limiter::load& task, instant now) const noexcept {
    return claim.claimed.calls == 0 && shared->limits.opens_beside(before, task) <= now;
  }

  void grant(const limiter::load& task) noexcept {
    before += task;
    change.now_has.held += task;
    had_turn = true;
  }

  void wait_for(const limiter::load& task) noexcept {
    if (claim.claimed.calls == 0) claim.first = task;
    claim.claimed += task;
  }

  shared_limiter* shared;
  limit_change change;
  limiter::load before;
  bool keeps_place;
  place claim{};
  bool had_turn = false;
};

limit_state::limit_state(const queue_options& limits)
    : queue_rules_(shared_rules(limits.limit, limits.rates, limits.cost_rates)),
      key_rules_(shared_rules(limits.per_key_limit, limits.per_key_rates, limits.per_key_cost_rates)) {}

// --- Changes

void limit_state::clear() noexcept {
  limiters_.clear();
  parts_of_members_.clear();
}

limit_state::shared_limiter& limit_state::limiter_for(const std::string& key) {
  return limiters_.try_emplace(key, key.empty() ? queue_rules_ : key_rules_).first->second;
}

void limit_state::apply(const limit_change& change) {
  limiter& limits = limiter_for(change.key).limits;
  limits.restore_calls(change.at, change.calls, change.cost);
  limits.apply_refund(change.refund);
  limits.pause_until(change.paused_until);
  if (change.member != 0) set_part(change);
}

void limit_state::set_part(const limit_change& change) {
  std::map<std::int64_t, part>& parts = limiter_for(change.key).parts;
  last_ticket_ = std::max(last_ticket_, change.now_has.waiting.ticket);
  if (change.now_has.held.weight != 0 || change.now_has.waiting.ticket != 0) {
    if (parts.insert_or_assign(change.member, change.now_has).second) ++parts_of_members_[change.member];
  } else if (parts.erase(change.member) != 0 && --parts_of_members_[change.member] == 0) {
    parts_of_members_.erase(change.member);
  }
}

std::vector<std::int64_t> limit_state::members() const {
  std::vector<std::int64_t> all;
  all.reserve(parts_of_members_.size());
  for (const auto& [member, parts] : parts_of_members_) all.push_back(member);
  return all;
}

std::vector<limit_change> limit_state::remove(std::int64_t member, instant now) {
  std::vector<limit_change> changes;
  for (const auto& [key, shared] : limiters_) {
    const auto found = shared.parts.find(member);
    if (found == shared.parts.end()) continue;
    const limiter::load& held = found->second.held;
    changes.push_back({.key = key, .member = member, .at = now, .calls = held.calls, .cost = held.cost});
  }
  for (const limit_change& each : changes) apply(each);
  return changes;
}

std::vector<limit_change> limit_state::summary(instant now) const {
  std::vector<limit_change> changes;
  for (const auto& named : limiters_) {
    const std::string& key = named.first;
    const limiter& limits = named.second.limits;
    const instant horizon = now - limits.rules().longest_window();
    limits.calls().for_each([&](instant at, std::int64_t calls) {
      if (at > horizon) changes.push_back({.key = key, .at = at, .calls = calls});
    });
    limits.costs().for_each([&](instant at, std::int64_t cost) {
      if (at > horizon) changes.push_back({.key = key, .at = at, .cost = cost});
    });
    if (limits.paused_until() > now) changes.push_back({.key = key, .paused_until = limits.paused_until()});
    for (const auto& [member, has] : named.second.parts) {
      changes.push_back({.key = key, .member = member, .now_has = has});
    }
  }
  return changes;
}

// --- Decisions

limiter::load limit_state::shared_limiter::load_before(std::int64_t member, instant now) const noexcept {
  const auto ticket_of = [&](const part& each) {
    return each.waiting.ticket != 0 && each.waiting.expires > now ? each.waiting.ticket : integer::max;
  };
  const auto own = parts.find(member);
  const std::int64_t own_ticket = own != parts.end() ? ticket_of(own->second) : integer::max;
  limiter::load sum;
  for (const auto& [other, has] : parts) {
    sum += has.held;
    if (ticket_of(has) < own_ticket) sum += has.waiting.claimed;
  }
  return sum;
}

instant limit_state::turn_of(std::int64_t member, const std::string& key, instant now) const {
  const auto shared = limiters_.find(key);
  if (shared == limiters_.end()) return never;
  const auto own = shared->second.parts.find(member);
  if (own == shared->second.parts.end() || own->second.waiting.first.calls == 0) return never;
  return std::max(now, shared->second.limits.opens_beside(shared->second.load_before(member, now),
                                                          own->second.waiting.first));
}

limit_state::answer limit_state::decide(std::int64_t member, const limit_request& request, instant now) {
  std::vector<pending_turn> turns;
  turns.reserve(request.holdings.size());
  for (const limit_request::holding& stated : request.holdings) {
    shared_limiter& shared = limiter_for(stated.key);
    const auto earlier = shared.parts.find(member);
    const bool has_place = earlier != shared.parts.end() && earlier->second.waiting.expires > now;
    const limit_change change{
        .key = stated.key,
        .member = member,
        .now_has = {{stated.weight, stated.reserved, stated.reserved_cost},
                    has_place ? earlier->second.waiting : place{}},
        .at = now,
        .calls = stated.new_calls,
        .cost = stated.new_cost,
        .refund = {stated.refund, now - stated.refund_age},
        .paused_until = stated.pause > ticks::zero() ? after(now, stated.pause) : instant::min()};
    apply(change);
    turns.push_back({&shared, change, shared.load_before(member, now), stated.keeps_place});
  }

  answer given;
  pending_turn& all = turns.front();
  for (const limit_request::want& wanted : request.wants) {
    const limiter::load task{wanted.weight, 1, wanted.cost};
    pending_turn* key = wanted.holding != 0 ? &turns.at(wanted.holding) : nullptr;
    const bool is_first_to_wait = all.claim.claimed.calls == 0;
    if (key != nullptr && is_first_to_wait && !key->admits(task, now)) {
      key->wait_for(task);
      given.decisions.push_back(limit_decision::key_held);
    } else if (all.admits(task, now)) {
      all.grant(task);
      if (key != nullptr) key->grant(task);
      given.decisions.push_back(limit_decision::granted);
    } else {
      // It has its key's turn, and keeps that while it waits for a slot.
      if (key != nullptr && is_first_to_wait) key->claim.claimed += task;
      all.wait_for(task);
      given.decisions.push_back(limit_decision::in_line);
    }
  }
  for (pending_turn& each : turns) take_place(each, now, given);
  return given;
}

void limit_state::take_place(pending_turn& own, instant now, answer& into) {
  place& waiting = own.change.now_has.waiting;
  if (own.claim.claimed.calls != 0) {
    own.claim.ticket = waiting.ticket != 0 && !own.had_turn ? waiting.ticket : ++last_ticket_;
    instant again = now + place_patience;
    // There may be thousands of keys, so none is asked for before it can open.
    if (!own.change.key.empty()) {
      again = std::max(again, own.shared->limits.opens_beside({}, own.claim.first));
    }
    own.claim.expires = after(again, place_patience);
    waiting = own.claim;
    set_part(own.change);
    if (waiting.first.calls != 0) {
      into.revisits.push_back(
          {own.change.key, std::min(again, turn_of(own.change.member, own.change.key, now))});
    }
  } else {
    if (!own.keeps_place) waiting = {};
    set_part(own.change);
  }
  into.changes.push_back(std::move(own.change));
}

}  // namespace weir::detail::local
