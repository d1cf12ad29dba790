// When to claim, how many, and what to make of the replies. All of it runs on the store's thread.
//
// One claim is under way at a time. It names the items that `run`s wait for, as candidates, and a handler
// makes up the number from the store's backlog. Where others may change the store, a poll ten times a second
// looks at the items that they hold, and for new backlog.
//
// An item that was under way in repeated crashes runs alone, so that the next crash is counted only against
// the item that causes it. The store gives it only to a queue that has no other, and gives that queue nothing
// else until then.

#include <algorithm>
#include <chrono>
#include <utility>

#include "durable/dispatcher.hpp"
#include "durable/stored_options.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

constexpr std::size_t most_in_one_claim = 250;
// Items that wait for a retry or for their key hold no slot, so the limit does not bound them.
constexpr std::size_t most_claims_beyond_limit = 10'000;

constexpr std::chrono::milliseconds longest_brief_task{250};

std::size_t minus(std::size_t from, std::size_t taken) noexcept { return from - std::min(from, taken); }

}  // namespace

bool dispatcher::plan(bool is_tick) {
  const queue_demand demand = port_.demand();
  const bool is_contested = store_->is_contested();
  bool wants_ticks = false;
  update([&] {
    if (refusal_) return;
    unclaimed_.set_key_quota(demand.limit);
    if (is_tick && is_contested) is_poll_due_ = may_have_backlog_ = is_count_due_ = true;
    if (is_tick) is_claim_deferred_ = false;

    if (!is_claim_posted_) claim_blocking_items();
    if (!is_claim_posted_) claim_what_fits(demand, std::exchange(is_poll_due_, false));
    if (is_count_due_ && !is_claim_posted_ && items_.empty() && takes_backlog()) post_count();
    // The task queue tells nobody when a throttle or a new limit changes what holds it back.
    wants_ticks = unclaimed_.has_ready() || unclaimed_.has_held() ||
                  (takes_backlog() && (is_contested || may_have_backlog_));
  });
  return wants_ticks;
}

// Enough that a freed slot never waits for a claim, and no more, since other workers could run them.
std::size_t dispatcher::room(const queue_demand& demand) const {
  if (runs_alone_ != nullptr || is_claim_deferred_) return 0;
  std::size_t wanted = demand.is_held_only_by_keys ? demand.limit : minus(demand.limit, queued_);
  // A store knows nothing of keys, so only the task queue can let those of its backlog take turns.
  if (port_.has_fair_keys() && takes_backlog() && !store_->is_shared) wanted = most_in_one_claim;
  // Beside a long task a claim takes no time, and one made ahead would keep an idle worker from the item.
  const bool are_tasks_brief =
      last_task_time_ < std::max<ticks>(longest_brief_task, 20 * store_->round_trip());
  if (store_->is_shared && !are_tasks_brief) wanted = minus(wanted, std::min(running_, demand.running));
  const std::size_t beyond_limit = minus(queued_ + running_, demand.limit);
  return std::min({wanted, most_in_one_claim, minus(most_claims_beyond_limit, beyond_limit)});
}

void dispatcher::claim_what_fits(const queue_demand& demand, bool is_poll) {
  const bool has_backlog = takes_backlog() && may_have_backlog_;
  if (!is_poll && !has_backlog && !unclaimed_.has_ready()) return;
  // The last crash that an item is allowed must be its own, where `max_crashes` leaves room for that.
  stored::claim request{.most = room(demand),
                        .crashes_to_run_alone = std::clamp<std::int64_t>(max_crashes_ - 1, 1, 2),
                        .is_idle = queued_ + running_ == 0};
  if (request.most == 0 && !is_poll) return;
  request.takes_backlog = has_backlog && request.most > 0;

  claim_queue::items candidates;
  if (is_poll) unclaimed_.append_held(most_in_one_claim, candidates);
  request.must_see = candidates.size();
  const std::size_t spare = is_poll ? most_in_one_claim : std::min(2 * passed_over_, most_in_one_claim);
  unclaimed_.append_ready(request.most + spare, candidates);
  if (candidates.empty() && !request.takes_backlog) return;

  if (request.takes_backlog) may_have_backlog_ = false;
  post_claim(std::move(request), std::move(candidates));
}

void dispatcher::claim_blocking_items() {
  if (!unclaimed_.has_blocking()) return;
  claim_queue::items candidates;
  unclaimed_.append_blocking(most_in_one_claim, candidates);
  stored::claim request{.most = candidates.size(), .crashes_to_run_alone = max_crashes_};
  post_claim(std::move(request), std::move(candidates));
}

void dispatcher::post_claim(stored::claim request, claim_queue::items candidates) {
  request.max_crashes = max_crashes_;
  request.calls_early = max_crashes_ > 2 && store_->round_trip() >= stored::least_distant_round_trip;
  for (const item_ptr& each : candidates) request.candidates.push_back(each->ref);
  is_claim_posted_ = true;
  store_->post(std::move(request), [self = shared_from_this(), candidates = std::move(candidates)](
                                       stored::claim& reply, const result<void>& status) {
    self->update([&] {
      self->is_claim_posted_ = false;
      if (status) self->on_claimed(reply, candidates);
    });
  });
}

void dispatcher::on_claimed(stored::claim& reply, const claim_queue::items& candidates) {
  std::size_t taken = 0;
  std::size_t passed_over = 0;
  for (std::size_t i = 0; i < reply.of_candidates.size(); ++i) {
    stored::claim_result& found = reply.of_candidates[i];
    using enum stored::claim_result::kind;
    if (found.seen == claimed) ++taken;
    if (i >= reply.must_see && (found.seen == held || found.seen == ended)) ++passed_over;
    found.item = std::move(reply.candidates[i]);
    follow_candidate(*candidates[i], found, reply);
  }
  passed_over_ = std::max(passed_over, passed_over_ * 3 / 4);

  // Our last task may have ended since we asked.
  is_claim_deferred_ = reply.is_deferred && (reply.is_idle || queued_ + running_ != 0);
  const bool was_cut_short = taken == reply.most || reply.is_deferred || runs_alone_ != nullptr;
  if (reply.takes_backlog && (was_cut_short || !reply.of_backlog.empty())) may_have_backlog_ = true;
  for (stored::claim_result& each : reply.of_backlog) follow_backlog(each, reply);
}

void dispatcher::follow_candidate(tracked_item& item, stored::claim_result& found,
                                  const stored::claim& reply) {
  using enum stored::claim_result::kind;
  if (found.seen == claimed) return accept_claim(item, found, reply);
  if (item.machine.stage() != item_stage::unclaimed) return;
  if (found.seen == unclaimed && claim_queue::is_held(item)) unclaimed_.push(item);
  if (found.seen == held) unclaimed_.note_held_elsewhere(item);
  if (found.seen == missing) feed(item, &item_machine::found_missing);
  if (found.seen == ended) {
    item.ended = std::move(found.details);
    feed(item, &item_machine::found_ended);
  }
}

void dispatcher::follow_backlog(stored::claim_result& found, const stored::claim& reply) {
  is_count_due_ = true;
  if (found.seen != stored::claim_result::kind::claimed) return;
  if (!takes_backlog() || reply.epoch <= last_lost_epoch_) return release(found.item, reply.epoch);

  if (const auto known = items_.find(found.details.id); known != items_.end()) {
    return accept_claim(*known->second, found, reply);
  }
  const auto item = std::make_shared<tracked_item>(
      std::move(found.details.id), std::move(found.details.payload), decode_options(found.options));
  track(item);
  accept_claim(*item, found, reply);
}

void dispatcher::accept_claim(tracked_item& item, stored::claim_result& claimed, const stored::claim& reply) {
  const stored::lease_epoch epoch = reply.epoch;
  if (epoch > last_lost_epoch_ && feed(item, &item_machine::claimed, epoch) == item_action::submit_task) {
    item.ref = claimed.item;
    item.crashes = claimed.details.crashes;
    item.progress = std::move(claimed.details.progress);
    item.calls_early = reply.calls_early && item.crashes == 0;
    if (item.crashes >= reply.crashes_to_run_alone) runs_alone_ = &item;
    return;
  }
  // Its task of an earlier epoch may be slow to stop. Until the next poll, spare the store the same again.
  if (item.machine.stage() != item_stage::gone) may_have_backlog_ = false;
  release(claimed.item, epoch);
}

void dispatcher::release(stored::item_ref item, stored::lease_epoch epoch) {
  store_->post(stored::finish{.item = std::move(item), .epoch = epoch},
               [](const stored::finish& /*reply*/, const result<void>& /*status*/) {});
}

// A wait is answered only by a count that began after it did.
void dispatcher::post_count() {
  if (idle_waits_.empty() || !counted_idle_waits_.empty()) return;
  is_count_due_ = false;
  counted_idle_waits_.swap(idle_waits_);
  store_->post(stored::count{},
               [self = shared_from_this()](stored::count& reply, const result<void>& status) {
                 self->update([&] {
                   drain_waits counted = std::exchange(self->counted_idle_waits_, {});
                   if (status && reply.answer.pending + reply.answer.running == 0) self->end_all(counted, {});
                   self->idle_waits_.insert(self->idle_waits_.end(), counted.begin(), counted.end());
                   self->end_waits_if_drained();
                 });
               });
}

}  // namespace weir::detail::inline WEIR_ABI
