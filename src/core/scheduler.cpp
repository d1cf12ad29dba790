#include "core/scheduler.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "validate.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t spare_records_of_queue = 1024;
constexpr std::size_t spare_records_of_key = 128;

}  // namespace

void delete_extras::operator()(entry_extras* extras) const noexcept { delete extras; }

scheduler::scheduler(const queue_options& options, std::uint32_t jitter_seed)
    : rules_{options.limit, options.rates, spare_records_of_queue},
      keys_({options.per_key_limit, options.per_key_rates, spare_records_of_key}),
      max_pending_(options.max_pending),
      timeout_(options.timeout ? std::max(to_ticks(*options.timeout), ticks{1}) : ticks{}),
      retry_(options.retry),
      throttle_(options.throttle),
      jitter_(jitter_seed),
      is_shared_(options.shared),
      paused_(options.paused),
      needs_time_(!options.rates.empty()) {}

void scheduler::advance(instant now) {
  now_ = std::max(now_, now);
  queue_limiter_.catch_up(now_);
  if (!needs_time_) return;

  while (!timers_.empty() && timers_.begin()->first <= now_) {
    entry& due = *timers_.begin()->second;
    clear_timer(due);
    if (due.state == phase::running) {
      overdue_.push_back(&due);
    } else {
      --backing_off_;
      join_line(due);
    }
  }
  keys_.advance(now_);
  needs_time_ = !timers_.empty() || keys_.size() != 0 || queue_limiter_.depends_on_time(now_);
}

instant scheduler::next_wake() const noexcept {
  return std::min({wake_, keys_.next_wake(), timers_.empty() ? never : timers_.begin()->first});
}

void scheduler::set_clock_slack(ticks slack) noexcept {
  rules_.slack = slack;
  keys_.set_slack(slack);
}

void scheduler::add_with_care(entry& added, std::string_view key) {
  if (!key.empty()) attach_key(added, key);
  if (pending() >= max_pending_ || !admission_queue_.empty()) {
    grant();  // Time may have made room since the last one.
    if (!admission_queue_.empty() || !has_room_for(added)) {
      added.state = phase::awaiting_room;
      return admission_queue_.push_back(added);
    }
  }
  join_line(added);
}

void scheduler::remove(entry& removed) {
  switch (removed.state) {
    case phase::outside: return;
    case phase::awaiting_room: list<entry>::remove(removed); break;
    case phase::waiting: leave_line(removed); break;
    case phase::backing_off:
      clear_timer(removed);
      --backing_off_;
      break;
    case phase::granted: list<entry>::remove(removed); [[fallthrough]];
    case phase::running: release_slot(removed); break;
  }
  removed.state = phase::outside;
  withdraw_reports(removed);
  if (removed.key != nullptr) detach_key(removed);
}

void scheduler::withdraw_reports(entry& gone) noexcept {
  std::erase(admitted_, &gone);
  std::erase(overdue_, &gone);
}

std::vector<entry*> scheduler::clear() {
  std::vector<entry*> removed;
  const auto drain = [&](auto&& front) {
    while (entry* next = front()) {
      remove(*next);
      removed.push_back(next);
    }
  };
  drain([&] { return unkeyed_.front(); });
  std::vector<key_state*> waiting_keys;
  keys_.for_each([&](key_state& key) {
    if (key.waiting.front() != nullptr) waiting_keys.push_back(&key);
  });
  for (key_state* key : waiting_keys) {
    ++key->users;  // Or removing its last entry would erase it under us.
    drain([&] { return key->waiting.front(); });
    --key->users;
    keys_.refile(*key, now_);
  }
  for (auto timer = timers_.begin(); timer != timers_.end();) {
    entry& timed = *(timer++)->second;
    if (timed.state != phase::backing_off) continue;
    remove(timed);
    removed.push_back(&timed);
  }
  drain([&] { return admission_queue_.front(); });
  return removed;
}

const char* scheduler::fault_in(const task_options& options) const noexcept {
  if (const char* fault = detail::fault_in(options)) return fault;
  return options.weight > rules_.limit ? "weight must not exceed the limit" : nullptr;
}

attempt_end scheduler::end_failed_attempt(entry& ended, const attempt_report& report) {
  if (report.outcome == attempt_outcome::not_called) {
    granted_.push_back(ended);
    revoke(ended);
    return {.settles = false};
  }
  const cause_ptr& failed = report.failure;
  const bool is_throttled = report.outcome == attempt_outcome::throttled;
  const duration asked = report.stated_wait.value_or(std::min(throttle_.default_pause, throttle_.max_pause));
  if (is_throttled) ++throttles_;
  if (is_throttled && !(asked > throttle_.max_pause))
    throttle(ended, to_ticks(asked), report.stated_wait.has_value());

  if (report.is_last) return {true, failed};
  if (report.stopped == stop_reason::cancelled) return {true, cause_of(errc::cancelled)};
  entry_extras& counts = extras_of(ended);
  if (report.may_retry) {
    ++retries_;
    const double chance = std::uniform_real_distribution<double>{}(jitter_);
    const duration grown = retry_.delay * std::pow(retry_.factor, counts.retries++);
    retry(ended,
          to_ticks(std::min({grown, retry_.max_delay, duration{century}}) * (1 - (retry_.jitter * chance))));
  } else if (report.stopped == stop_reason::lease_lost) {
    send_back(ended);
  } else if (asked > throttle_.max_pause) {
    return {true, cause_of(errc::throttled, "the other side asked for a pause longer than max_pause")};
  } else if (++counts.throttles >= throttle_.max_attempts) {
    return {true, cause_of(errc::throttled,
                           "throttled on each of " + std::to_string(counts.throttles) + " attempts")};
  } else {
    send_back(ended);
  }
  ++counts.attempts;
  return {.settles = false};
}

void scheduler::record_call(entry& called, bool times_out) {
  queue_limiter_.record_call(now_);
  if (called.key != nullptr) called.key->limits.record_call(now_);
  number_call(called, called.key != nullptr ? called.key->limits : queue_limiter_);
  refile_key(called);
  const ticks timeout =
      called.extras && called.extras->timeout != ticks::zero() ? called.extras->timeout : timeout_;
  if (times_out && timeout != ticks::zero()) set_timer(called, timeout);
}

void scheduler::tell_pacers(const entry& accepted) {
  const bool is_keyed = accepted.key != nullptr;
  const pacer::call own{accepted.order, accepted.calls_at_once};
  if (is_keyed) accepted.key->limits.note_success(own, now_);
  // A keyed entry's number and company are its key's, and mean nothing to the queue's pacer.
  queue_limiter_.note_success(is_keyed ? pacer::call{queue_limiter_.calls_made(), 0} : own, now_);
}

void scheduler::retry(entry& failed, ticks delay) {
  release_slot(failed);
  refile_key(failed);
  failed.goes_first = false;
  if (delay == ticks::zero()) return join_line(failed);
  failed.state = phase::backing_off;
  ++backing_off_;
  set_timer(failed, delay);
}

void scheduler::throttle(const entry& refused, ticks pause, bool stated) {
  limiter& own = refused.key != nullptr ? refused.key->limits : queue_limiter_;
  own.note_refusal({{refused.order, refused.calls_at_once}, now_, pause, stated}, throttle_.adaptive);
  needs_time_ = true;
  if (own.reserved() != 0) revoke_grants(refused.key);
  refile_key(refused);
}

void scheduler::send_back(entry& refused) {
  release_slot(refused);
  refused.goes_first = true;
  join_line(refused);
}

void scheduler::set_rates(std::vector<rate> rates) {
  rules_.rates = std::move(rates);
  needs_time_ = true;
}

hold scheduler::held_by() const noexcept {
  if (pending() == 0 && admission_queue_.empty()) return hold::nothing;
  if (paused_) return hold::paused;
  if (waits_for_others()) return hold::shared;
  const entry* next = first_in_turn();
  if (next == nullptr && waiting_ != 0) return hold::key;
  if (next == nullptr && backing_off_ != 0) return hold::backoff;
  if (next == nullptr) next = admission_queue_.front();
  if (!queue_limiter_.fits(*next)) return hold::limit;
  if (queue_limiter_.throttle_opens_at() > now_) return hold::throttle;
  return queue_limiter_.rates_open_at() > now_ ? hold::rate : hold::key;
}

hold_state scheduler::current_hold() const noexcept { return {held_by(), {}, wake_}; }

std::vector<entry*> scheduler::awaiting_room() const {
  std::vector<entry*> all;
  for (entry* each = admission_queue_.front(); each != nullptr; each = admission_queue_.next(*each)) {
    all.push_back(each);
  }
  return all;
}

bool scheduler::try_begin(entry& added, const task_options& options) {
  grant();
  if (is_shared_ || !try_add(added, options)) return false;
  grant();
  if (added.state == phase::granted) return true;
  remove(added);
  return false;
}

void scheduler::note_quota(entry& /*running*/, const quota& /*stated*/) {}
void scheduler::set_cost(entry& /*running*/, std::int64_t /*cost*/) {}
void scheduler::pause_for(duration /*length*/, std::string_view /*key*/) {}
void scheduler::set_key_limits(std::string_view /*key*/, const key_limits& /*limits*/) {}
void scheduler::restore_call(duration /*ago*/, std::string_view /*key*/, std::int64_t /*cost*/) {}

void scheduler::admit_waiting() {
  while (!admission_queue_.empty() && has_room_for(*admission_queue_.front())) {
    entry& admitted = *admission_queue_.pop_front();
    admitted_.push_back(&admitted);
    join_line(admitted);
    grant_slots();
  }
}

bool scheduler::has_room_for(const entry& newcomer) {
  if (pending() < max_pending_) return true;
  const instant starts = could_start_at(newcomer);
  if (starts > now_) wake_ = std::min(wake_, starts);
  return starts <= now_;
}

// When a newcomer could start without joining a line, or `never` if more than time stands in its way.
instant scheduler::could_start_at(const entry& newcomer) const noexcept {
  const auto passes = [&](const entry* head) {
    return head == nullptr || rank_of(newcomer) < rank_of(*head);
  };
  if (paused_ || !passes(first_in_turn()) || !queue_limiter_.fits(newcomer)) return never;
  if (newcomer.key == nullptr) return queue_limiter_.opens_at();
  const key_state& key = *newcomer.key;
  if (!passes(key.waiting.front()) || !key.limits.fits(newcomer)) return never;
  return std::max(queue_limiter_.opens_at(), key.limits.opens_at());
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
  line_of(granted).push_front(granted);
  refile_key(granted);
}

void scheduler::attach_key(entry& added, std::string_view key) { added.key = &keep_key(key); }

void scheduler::detach_key(entry& gone) { drop_key(*std::exchange(gone.key, nullptr)); }

key_state& scheduler::keep_key(std::string_view name) {
  needs_time_ = true;
  return keys_.use(name);
}

void scheduler::drop_key(key_state& kept) {
  --kept.users;
  keys_.refile(kept, now_);
}

void scheduler::set_timer(entry& timed, ticks delay) {
  extras_of(timed).timer = timers_.emplace_hint(timers_.end(), after(now_, delay), &timed);
  needs_time_ = true;
}

}  // namespace weir::detail
