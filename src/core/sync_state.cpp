#include "core/sync_state.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace weir::detail {
namespace {

// A request takes time to arrive, and a refund must not seem to be for later calls than it is.
constexpr ticks refund_margin = std::chrono::milliseconds{250};

}  // namespace

sync_state::figures sync_state::figures::of(const limiter& actual) noexcept {
  return {actual.weight(),        actual.reserved(),   actual.calls_made(), actual.closed_until(),
          actual.cost_reserved(), actual.cost_added(), actual.has_refund()};
}

sync_state::sync_state(scheduler& local, const queue_options& options) noexcept
    : local_(&local),
      has_rates_(!options.rates.empty() || !options.per_key_rates.empty() || !options.cost_rates.empty() ||
                 !options.per_key_cost_rates.empty()) {}

limiter& sync_state::limiter_of(const account& kept) const noexcept {
  return kept.key != nullptr ? kept.key->limits : local_->queue_limiter();
}

sync_state::figures sync_state::actual(const account& kept) const noexcept {
  return figures::of(limiter_of(kept));
}

// A change to a key's figures alone is stated when the call that made it ends, or at once for `pause_for`.
bool sync_state::has_news() const noexcept {
  const figures now = actual(all_);
  if (has_reused_slots_) return true;
  if (has_due_keys_ || now.weight != all_.known.weight || (has_rates_ && now != all_.known)) return true;
  if (now.paused_until > std::max(all_.known.paused_until, local_->now()) || !local_->paused_keys().empty()) {
    return true;
  }
  const entry* next = local_->next_startable();
  if (next == nullptr || !in_line_for_) return next != nullptr || in_line_for_.has_value();
  return next->key != in_line_for_->of_key->key || next->weight != in_line_for_->weight ||
         cost_of(*next) != in_line_for_->cost;
}

void sync_state::reuse_slots() {
  while (const entry* next = has_rates_ ? nullptr : local_->next_startable()) {
    const auto covers = [&](const account& kept) {
      return limiter_of(kept).weight() + next->weight <= kept.reusable;
    };
    const auto of_key = keys_.find(next->key);
    if (!covers(all_) || (next->key != nullptr && (of_key == keys_.end() || !covers(of_key->second)))) return;
    local_->grant_first_of(next->key, next->weight, cost_of(*next));
    if (next->state != phase::granted) return;
    has_reused_slots_ = true;
  }
}

sync_state::account& sync_state::open_account(std::string_view key) {
  if (key.empty()) return all_;
  key_state& kept = local_->keep_key(key);
  const auto [found, is_new] =
      keys_.try_emplace(&kept, account{.key = &kept, .known = figures::of(kept.limits)});
  if (!is_new) local_->drop_key(kept);
  return found->second;
}

limit_request sync_state::make_request(std::span<const std::string> due_keys, bool complete) {
  for (const std::string& name : due_keys) {
    if (name.empty()) continue;
    account& due = open_account(name);
    due.has_place = due.is_due = true;
    local_->set_held_elsewhere(*due.key, false);
  }
  for (const std::string& name : std::exchange(local_->paused_keys(), {})) {
    open_account(name).known.paused_until = instant::min();
  }
  all_.stated_at.reset();
  for (auto& [key, kept] : keys_) kept.stated_at.reset();
  asked_.clear();
  has_reused_slots_ = false;

  limit_request made;
  state(all_, false, made);
  bool asks_for_due_key = false;
  for (const entry* next : local_->preview_grants(batch_)) {
    account& own = next->key != nullptr ? open_account(next->key->name) : all_;
    asks_for_due_key = asks_for_due_key || own.is_due;
    asked_.push_back({&own, next->weight, cost_of(*next)});
    made.wants.push_back({state(own, false, made), next->weight, cost_of(*next)});
  }

  for (auto& [key, kept] : keys_) {
    // A due key that found no room among the wants gets its chance once those before it have had theirs.
    const bool still_waits = key->is_held_elsewhere || (kept.is_due && asks_for_due_key);
    if (complete || actual(kept) != kept.known || (kept.has_place && !still_waits)) {
      state(kept, still_waits, made);
    }
  }
  return made;
}

std::size_t sync_state::state(account& kept, bool keeps_place, limit_request& into) {
  if (kept.stated_at) return *kept.stated_at;
  kept.stated_at = into.holdings.size();
  // A refund is stated only once. If the request is lost, so is it, which errs on the safe side.
  const cost_refund refund = limiter_of(kept).take_refund();
  kept.stated = actual(kept);
  kept.reusable = std::min(kept.reusable, kept.stated.weight);
  kept.keeps_place = keeps_place;
  const bool is_newly_paused = kept.stated.paused_until > std::max(kept.known.paused_until, local_->now());
  into.holdings.push_back(
      {.key = kept.key != nullptr ? kept.key->name : "",
       .weight = kept.stated.weight,
       .reserved = kept.stated.reserved,
       .new_calls = kept.stated.calls - kept.known.calls,
       .pause = is_newly_paused ? kept.stated.paused_until - local_->now() : ticks{},
       .keeps_place = keeps_place,
       .reserved_cost = kept.stated.reserved_cost,
       .new_cost = static_cast<std::int64_t>(kept.stated.cost - kept.known.cost),
       .refund = refund.amount,
       .refund_age = refund.amount != 0 ? local_->now() - refund.since + refund_margin : ticks{}});
  return *kept.stated_at;
}

void sync_state::apply(std::span<const limit_decision> decisions) {
  all_.known = all_.stated;
  for (auto& [key, kept] : keys_) {
    if (!kept.stated_at) continue;
    kept.known = kept.stated;
    if (!kept.keeps_place) kept.has_place = kept.is_due = false;
  }

  in_line_for_.reset();
  std::size_t answered = 0;
  for (; answered < decisions.size() && decisions[answered] != limit_decision::in_line; ++answered) {
    const want& asked = asked_[answered];
    if (decisions[answered] == limit_decision::granted) {
      credit(asked);
    } else {
      local_->set_held_elsewhere(*asked.of_key->key, true);
    }
  }
  if (answered < decisions.size()) {
    in_line_for_ = asked_[answered];
    in_line_for_->of_key->has_place = true;
  }
  batch_ = in_line_for_ ? std::clamp(2 * answered, least_batch, most_batch) : most_batch;
  all_.reusable = all_.known.weight;
  for (auto& [key, kept] : keys_) kept.reusable = kept.stated_at ? kept.known.weight : 0;
  close_settled_accounts();
}

// A grant that no task takes shows as a difference, and so goes back with the next request.
void sync_state::credit(const want& granted) {
  const auto add_to = [&](figures& known) {
    known.weight += granted.weight;
    ++known.reserved;
    known.reserved_cost += granted.cost;
  };
  add_to(all_.known);
  if (granted.of_key != &all_) add_to(granted.of_key->known);
  local_->grant_first_of(granted.of_key->key, granted.weight, granted.cost);
}

void sync_state::close_settled_accounts() {
  has_due_keys_ = false;
  std::erase_if(keys_, [&](const auto& filed) {
    const account& kept = filed.second;
    has_due_keys_ = has_due_keys_ || kept.is_due;
    if (kept.has_place || kept.known.weight != 0 || actual(kept) != kept.known) return false;
    local_->drop_key(*kept.key);
    return true;
  });
}

}  // namespace weir::detail
