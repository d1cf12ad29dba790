// How entries come into the scheduler, and how they leave it without being called.
//
// A newcomer needs room under its key's `per_key_max_pending`, and then under `max_pending`. It awaits each
// in a queue of its own, so a full key holds up no other. One that could start at once needs no room.

#include <algorithm>
#include <utility>

#include "core/scheduler.hpp"
#include "validate.hpp"

namespace weir::detail {

const char* scheduler::fault_in(const task_options& options) const noexcept {
  if (const char* fault = detail::fault_in(options)) return fault;
  if (options.weight > rules_.limit) return "weight must not exceed the limit";
  if (options.cost <= 1) return nullptr;
  const bool is_too_dear = options.cost > rules_.most_cost() ||
                           (!options.key.empty() && options.cost > keys_.rules_of(options.key).most_cost());
  return is_too_dear ? "cost must not exceed what a cost rate allows in a window" : nullptr;
}

// --- Arriving

void scheduler::add_with_care(entry& added, std::string_view key) try {
  if (!key.empty()) {
    added.key = &keep_key(key);
    ++added.key->entries;
  }
  if (max_wait_ != ticks::zero()) set_timer(added, extras_of(added).start_by = after(now_, max_wait_));
  if (added.key == nullptr) return join_queue(added);

  key_state& own = *added.key;
  ++own.entries_awaiting_room;  // So that it does not count itself.
  const auto has_room = [&] { return own.awaiting_room.empty() && key_has_room_for(added); };
  // Time may have made room since the last grant.
  if (!has_room()) grant();
  if (has_room()) {
    --own.entries_awaiting_room;
    return join_queue(added);
  }
  added.state = phase::awaiting_room;
  added.awaits_its_key = true;
  ++awaiting_keys_;
  own.awaiting_room.push_back(added);
  refile(&own);
} catch (...) {
  clear_timer(added);
  if (added.key != nullptr) detach_key(added);
  throw;
}

void scheduler::join_queue(entry& added) {
  if (pending() >= max_pending_ || !admission_queue_.empty()) {
    grant();  // Time may have made room since the last one.
    if (!admission_queue_.empty() || !has_room_for(added)) {
      added.state = phase::awaiting_room;
      return admission_queue_.push_back(added);
    }
  }
  start_waiting(added);
}

bool scheduler::try_begin(entry& added, const task_options& options) {
  grant();
  if (is_shared_ || !try_add(added, options)) return false;
  const bool is_first = first_in_turn() == &added && !paused_;
  if (is_first && queue_limiter_.admits(added, now_) && !queue_limiter_.rejection(added, now_)) {
    give_slot(added);
    return true;
  }
  remove(added);
  return false;
}

// --- Room

bool scheduler::has_room_for(const entry& newcomer) {
  return pending() < max_pending_ || could_start_now(newcomer);
}

bool scheduler::key_has_room_for(const entry& newcomer) {
  return newcomer.key->pending() < per_key_max_pending_ || could_start_now(newcomer);
}

bool scheduler::could_start_now(const entry& newcomer) {
  const instant starts = could_start_at(newcomer);
  if (starts > now_) wake_ = std::min(wake_, starts);
  return starts <= now_;
}

// When a newcomer could start without waiting its turn, or `never` if more than time stands in its way.
instant scheduler::could_start_at(const entry& newcomer) const noexcept {
  const auto passes = [&](const entry* first) {
    return first == nullptr || rank_of(newcomer) < rank_of(*first);
  };
  if (paused_ || !passes(first_in_turn()) || !queue_limiter_.fits(newcomer)) return never;
  if (newcomer.key == nullptr) return queue_limiter_.opens_at(newcomer);
  const key_state& key = *newcomer.key;
  if (!passes(key.waiting.front()) || !key.limits.fits(newcomer) || key.awaited_retry != nullptr) {
    return never;
  }
  return std::max(queue_limiter_.opens_at(newcomer), key.limits.opens_at(newcomer));
}

void scheduler::admit_waiting() {
  while (!admission_queue_.empty() && has_room_for(*admission_queue_.front())) {
    entry& admitted = *admission_queue_.pop_front();
    admitted_.push_back(&admitted);
    may_have_reports_ = true;
    start_waiting(admitted);
    grant_slots();
  }
}

void scheduler::admit_from_keys() {
  list<key_state> still_full;
  while (key_state* key = keys_with_room_.pop_front()) {
    entry* first = key->awaiting_room.front();
    if (first == nullptr) continue;
    if (key->pending() < per_key_max_pending_ || (key->pending() == 0 && could_start_now(*first))) {
      stop_awaiting_key(*first);
      admission_queue_.push_back(*first);
      refile(key);
      admit_waiting();
    } else if (key->pending() == 0) {
      still_full.push_back(*key);  // It allows none to wait, so a change to any other key may let it start.
    }
  }
  keys_with_room_.splice(still_full);
}

void scheduler::stop_awaiting_key(entry& leaving) noexcept {
  list<entry>::remove(leaving);
  leaving.awaits_its_key = false;
  --awaiting_keys_;
  key_state& key = *leaving.key;
  --key.entries_awaiting_room;
  if (key.awaiting_room.empty() && list<key_state>::is_linked(key)) list<key_state>::remove(key);
}

std::vector<entry*> scheduler::awaiting_room() const {
  std::vector<entry*> all;
  const auto append = [&](const list<entry>& awaiting) {
    for (entry* each = awaiting.front(); each != nullptr; each = awaiting.next(*each)) all.push_back(each);
  };
  append(admission_queue_);
  if (awaiting_keys_ != 0) keys_.for_each([&](const key_state& key) { append(key.awaiting_room); });
  return all;
}

// --- Leaving

void scheduler::remove(entry& removed) {
  switch (removed.state) {
    case phase::outside: return;
    case phase::awaiting_room:
      removed.awaits_its_key ? stop_awaiting_key(removed) : list<entry>::remove(removed);
      break;
    case phase::waiting: stop_waiting(removed); break;
    case phase::backing_off:
      --backing_off_;
      if (removed.key != nullptr && removed.key->awaited_retry == &removed) {
        removed.key->awaited_retry = nullptr;
      }
      break;
    case phase::granted: list<entry>::remove(removed); [[fallthrough]];
    case phase::running: release_slot(removed); break;
  }
  removed.state = phase::outside;
  clear_timer(removed);
  withdraw_reports(removed);
  if (removed.key != nullptr) detach_key(removed);
}

void scheduler::reject(entry& uncalled, cause_ptr failure) {
  const bool is_unannounced =
      uncalled.state == phase::awaiting_room || std::ranges::count(admitted_, &uncalled) != 0;
  rejected_.push_back({&uncalled, std::move(failure), is_unannounced});
  may_have_reports_ = true;
  remove(uncalled);
}

void scheduler::reject_hopeless() {
  while (const key_state* key = keys_.first_rejecting()) {
    entry& first = *key->waiting.front();
    if (cause_ptr failure = key->limits.rejection(first, now_)) {
      reject(first, std::move(failure));
    } else {
      refile(first.key);
    }
  }
  while (entry* first = first_in_turn()) {
    cause_ptr failure = queue_limiter_.rejection(*first, now_);
    if (!failure) break;
    reject(*first, std::move(failure));
  }
}

// Those of one key or, given null, all.
std::vector<entry*> scheduler::remove_waiting(key_state* of_key) {
  std::vector<entry*> removed;
  const auto drain = [&](const wait_queue& waiting) {
    while (entry* next = waiting.front()) {
      removed.push_back(next);
      remove(*next);
    }
  };
  std::vector<key_state*> keys;
  if (of_key != nullptr) {
    keys.push_back(of_key);
  } else {
    drain(unkeyed_);
    keys_.for_each([&](key_state& key) {
      if (key.waiting.front() != nullptr) keys.push_back(&key);
    });
  }
  for (key_state* key : keys) {
    ++key->users;  // Or removing its last entry would erase it under us.
    drain(key->waiting);
    drop_key(*key);
  }
  return removed;
}

std::vector<entry*> scheduler::clear() {
  std::vector<entry*> removed = remove_waiting(nullptr);
  std::vector<entry*> rest;
  for (const auto& [due, timed] : timers_) {
    if (timed->state == phase::backing_off) rest.push_back(timed);
  }
  for (entry* each : awaiting_room()) rest.push_back(each);
  for (entry* each : rest) remove(*each);
  removed.insert(removed.end(), rest.begin(), rest.end());
  return removed;
}

void scheduler::withdraw_reports(entry& gone) noexcept {
  std::erase(admitted_, &gone);
  std::erase(overdue_, &gone);
}

void scheduler::detach_key(entry& gone) noexcept {
  key_state& key = *std::exchange(gone.key, nullptr);
  --key.entries;
  drop_key(key);
}

key_state& scheduler::keep_key(std::string_view name) {
  needs_time_ = true;
  return keys_.use(name);
}

void scheduler::drop_key(key_state& kept) noexcept {
  --kept.users;
  refile(&kept);
}

}  // namespace weir::detail
