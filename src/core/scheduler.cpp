// The scheduler's time, grants, controls and state. scheduler.hpp has the algorithm.

#include "core/scheduler.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace weir::detail {
namespace {

constexpr std::size_t spare_records_of_queue = 1024;
constexpr std::size_t spare_records_of_key = 128;

ticks ticks_or_zero(const std::optional<duration>& length) noexcept {
  return length ? std::max(to_ticks(*length), ticks{1}) : ticks{};
}

}  // namespace

void delete_extras::operator()(entry_extras* extras) const noexcept { delete extras; }

scheduler::scheduler(const queue_options& options, std::uint32_t jitter_seed)
    : rules_{options.limit,      options.rates,    spare_records_of_queue,
             options.cost_rates, options.throttle, to_ticks(options.outage_wait)},
      keys_({options.per_key_limit, options.per_key_rates, spare_records_of_key, options.per_key_cost_rates,
             options.throttle, to_ticks(options.outage_wait)}),
      retry_(options.retry, jitter_seed),
      max_pending_(options.max_pending),
      per_key_max_pending_(options.per_key_max_pending),
      timeout_(ticks_or_zero(options.timeout)),
      max_wait_(ticks_or_zero(options.max_wait)),
      has_fair_keys_(options.fair_keys),
      is_shared_(options.shared),
      paused_(options.paused),
      needs_time_(options.max_wait || queue_limiter_.depends_on_time({})) {}

// --- Time

void scheduler::advance(instant now) {
  now_ = std::max(now_, now);
  queue_limiter_.catch_up(now_);
  if (!needs_time_) return;

  while (!timers_.empty() && timers_.begin()->first <= now_) end_timer(*timers_.begin()->second);
  keys_.advance(now_);
  needs_time_ = queue_limiter_.depends_on_time(now_) || !timers_.empty() || keys_.size() != 0 ||
                max_wait_ != ticks::zero() || !unkeyed_.yielding().empty();
}

void scheduler::end_timer(entry& due) {
  clear_timer(due);
  if (due.state == phase::backing_off) {
    --backing_off_;
    if (due.key != nullptr && due.key->awaited_retry == &due) due.key->awaited_retry = nullptr;
    start_waiting(due);
    refile(due.key);
  } else if (due.state != phase::running) {
    reject(due, cause_of(errc::timed_out, "it waited longer than max_wait"));
  } else if (!due.has_reservation) {  // Otherwise it has begun just in time for `max_wait`.
    overdue_.push_back(&due);
    may_have_reports_ = true;
  }
}

void scheduler::set_timer(entry& timed, instant due) {
  entry_extras& extras = extras_of(timed);
  WEIR_ASSERT(!extras.timer);
  extras.timer = timers_.emplace_hint(timers_.end(), due, &timed);
  needs_time_ = true;
}

instant scheduler::next_wake() const noexcept {
  return std::min({wake_, keys_.next_wake(), timers_.empty() ? never : timers_.begin()->first});
}

void scheduler::set_clock_slack(ticks slack) noexcept {
  rules_.slack = slack;
  keys_.set_slack(slack);
}

// --- Granting

// Each step can make work for the others: a rejection frees room, and an admitted entry may be rejected.
void scheduler::grant_with_time() {
  std::size_t reported = 0;
  do {
    reported = rejected_.size();
    if (waiting_ != 0 && queue_limiter_.holders() < rules_.limit) grant_slots();
    if (!admission_queue_.empty()) admit_waiting();
    if (!keys_with_room_.empty()) admit_from_keys();
    if (queue_limiter_.has_policies() || keys_.first_rejecting() != nullptr) reject_hopeless();
    if (rejected_.size() != reported) wake_ = never;
  } while (rejected_.size() != reported);
}

// Last first, so that each goes back ahead of those granted after it.
void scheduler::revoke_grants(const key_state* of_key) {
  for (entry* next = granted_.back(); next != nullptr;) {
    entry& revoked = *std::exchange(next, granted_.previous(*next));
    if (of_key == nullptr || revoked.key == of_key) revoke(revoked);
  }
}

void scheduler::revoke(entry& granted) {
  list<entry>::remove(granted);
  release_slot(granted);
  granted.state = phase::waiting;
  ++waiting_;
  wait_queue_of(granted).push_front(granted);
  wait_queue_of(granted).give_back_turn(granted);
  if (granted.extras && granted.extras->start_by != never) set_timer(granted, granted.extras->start_by);
  refile(granted.key);
}

// --- Long computations

bool scheduler::start_computation(const entry& next) {
  const auto start = [&](limiter& thinker, key_state* key) {
    std::unique_ptr<computation> started = thinker.has_policies() ? thinker.start_computation(now_) : nullptr;
    if (!started) return false;
    started->key = key;
    if (key != nullptr) ++key->users;
    computations_.push_back(std::move(started));
    ++unfinished_computations_;
    may_have_reports_ = true;
    refile(key);
    return true;
  };
  return start(queue_limiter_, nullptr) || (next.key != nullptr && start(next.key->limits, next.key));
}

std::unique_ptr<computation> scheduler::take_computation() noexcept {
  std::unique_ptr<computation> taken = std::move(computations_.back());
  computations_.pop_back();
  return taken;
}

void scheduler::complete(std::unique_ptr<computation> done) {
  --unfinished_computations_;
  if (done->key == nullptr) return queue_limiter_.complete(*done);
  done->key->limits.complete(*done);
  drop_key(*done->key);
}

// --- Control

void scheduler::set_rates(std::vector<rate> rates) {
  rules_.rates = std::move(rates);
  needs_time_ = true;
}

void scheduler::pause_for(duration length, std::string_view key) {
  if (to_ticks(length) == ticks::zero()) return;
  if (is_shared_ && !key.empty()) paused_keys_.emplace_back(key);
  key_state* paused = key.empty() ? nullptr : &keep_key(key);
  (paused != nullptr ? paused->limits : queue_limiter_).pause_until(after(now_, to_ticks(length)));
  needs_time_ = true;
  revoke_grants(paused);
  if (paused != nullptr) drop_key(*paused);
}

void scheduler::set_key_limits(std::string_view key, const key_limits& limits) {
  key_state& changed = keep_key(key);
  keys_.set_limits(changed, limits);
  drop_key(changed);
}

void scheduler::restore_call(duration ago, std::string_view key, std::int64_t cost) {
  if (is_shared_) return;  // The shared limit has counted it.
  const instant at = now_ - to_ticks(ago);
  queue_limiter_.restore_calls(at, 1, cost);
  if (key.empty()) return;
  key_state& restored = keep_key(key);
  restored.limits.restore_calls(at, 1, cost);
  drop_key(restored);
}

// --- State

ticks scheduler::longest_window(const entry& member) const noexcept {
  const ticks of_key = member.key != nullptr ? member.key->limits.rules().longest_window() : ticks{};
  return std::max(rules_.longest_window(), of_key);
}

hold scheduler::held_by() const noexcept {
  const hold_state held = current_hold();
  return held.key.empty() ? held.reason : hold::key;
}

hold_state scheduler::current_hold() const noexcept {
  if (pending() == 0 && !has_awaiting_room()) return {};
  if (paused_) return {hold::paused};
  if (waits_for_others()) return {hold::shared};

  const entry* next = first_in_turn();
  if (next == nullptr && waiting_ != 0) {
    const key_state* key = keys_.first_to_wake();
    if (key == nullptr) return {hold::key};
    const opening opens = key->limits.opens(*key->waiting.front());
    return {opens.reason, key->name, opens.at};
  }
  if (next == nullptr && backing_off_ != 0) {
    const auto is_retry = [](const auto& timer) { return timer.second->state == phase::backing_off; };
    return {hold::backoff, {}, std::ranges::find_if(timers_, is_retry)->first};
  }
  if (next == nullptr) next = admission_queue_.front();
  if (next == nullptr) return {hold::key};
  if (!queue_limiter_.fits(*next)) return {hold::limit};
  const opening opens = queue_limiter_.opens(*next);
  return opens.at > now_ ? hold_state{opens.reason, {}, opens.at} : hold_state{hold::key};
}

}  // namespace weir::detail
