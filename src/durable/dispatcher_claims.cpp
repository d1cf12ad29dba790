// When to claim, how many, and what to make of the answers. All of it runs on the store's thread.

#include <algorithm>
#include <utility>

#include "durable/dispatcher.hpp"
#include "runtime/section.hpp"

namespace weir::detail::inline WEIR_ABI {
namespace {

constexpr std::size_t most_in_one_claim = 250;
// Items that wait for a retry or for their key hold no slot, so the limit does not bound them.
constexpr std::size_t most_claims_beyond_limit = 10'000;

std::size_t minus(std::size_t from, std::size_t taken) noexcept { return from - std::min(from, taken); }

}  // namespace

bool dispatcher::plan(bool is_tick) {
  const section locked{*engine_};
  if (refusal_) return false;
  line_.set_shares_for_each_key(static_cast<std::size_t>(engine_->limit()));
  const bool is_contested = store_->is_contested();
  if (is_tick && is_contested) is_poll_due_ = may_have_backlog_ = is_count_due_ = true;

  if (!is_claim_posted_) post_claim(std::exchange(is_poll_due_, false));
  if (is_count_due_ && !is_claim_posted_ && items_.empty() && takes_backlog()) post_count();
  // The task queue tells nobody when a throttle or a new limit changes what holds it back.
  return line_.length() > 0 || line_.has_watched() ||
         (takes_backlog() && (is_contested || may_have_backlog_));
}

// Enough that a freed slot never waits for a claim, and no more, since other workers could run them.
std::size_t dispatcher::room() const {
  const queue_stats now = engine_->stats();
  std::size_t wanted = engine_->is_held_only_by_keys() ? now.limit : minus(now.limit, queued_);
  // Beside a long task a claim takes no time, and one made ahead would keep an idle worker from the item.
  if (store_->is_shared && !are_tasks_brief_) wanted = minus(wanted, std::min(begun_, now.running));
  return std::min(
      {wanted, most_in_one_claim, minus(most_claims_beyond_limit, minus(queued_ + begun_, now.limit))});
}

void dispatcher::post_claim(bool is_poll) {
  const bool has_backlog = takes_backlog() && may_have_backlog_;
  if (!is_poll && !has_backlog && line_.length() == 0) return;
  stored::claim request{.most = room(), .max_crashes = max_crashes_};
  if (request.most == 0 && !is_poll) return;
  request.takes_backlog = has_backlog && request.most > 0;

  claim_line::items candidates;
  if (is_poll) line_.append_watched(most_in_one_claim, candidates);
  request.must_see = candidates.size();
  const std::size_t depth = is_poll ? most_in_one_claim : std::min(2 * passed_over_, most_in_one_claim);
  line_.append_first(request.most + depth, candidates);
  if (candidates.empty() && !request.takes_backlog) return;
  for (const auto& each : candidates) request.candidates.push_back(each->ticket);

  if (request.takes_backlog) may_have_backlog_ = false;
  is_claim_posted_ = true;
  store_->post(std::move(request), [self = shared_from_this(), candidates = std::move(candidates)](
                                       stored::claim& answered, const result<void>& status) {
    const section locked{*self->engine_};
    self->is_claim_posted_ = false;
    if (status) self->on_claimed(answered, candidates);
  });
}

void dispatcher::on_claimed(stored::claim& request, const claim_line::items& candidates) {
  std::size_t taken = 0;
  std::size_t passed_over = 0;
  for (std::size_t i = 0; i < request.of_candidates.size(); ++i) {
    stored::sighting& sighted = request.of_candidates[i];
    using enum stored::sighting::kind;
    if (sighted.seen == claimed) ++taken;
    if (i >= request.must_see && (sighted.seen == held || sighted.seen == ended)) ++passed_over;
    sighted.item = std::move(request.candidates[i]);
    follow_candidate(*candidates[i], sighted, request.term);
  }
  passed_over_ = std::max(passed_over, passed_over_ * 3 / 4);

  if (request.takes_backlog && (taken == request.most || !request.of_backlog.empty())) {
    may_have_backlog_ = true;
  }
  for (stored::sighting& each : request.of_backlog) follow_backlog(each, request.term);
}

void dispatcher::follow_candidate(tracked_item& item, stored::sighting& sighted, stored::term_number term) {
  using enum stored::sighting::kind;
  if (sighted.seen == claimed) return queue_up(item, sighted, term);
  if (item.at != stage::unclaimed) return;
  if (sighted.seen == unclaimed && list<tracked_item>::is_linked(item)) line_.push(item);
  if (sighted.seen == held) line_.note_held(item);
  if (sighted.seen == ended) end_as_stored(item, std::move(sighted.details));
  if (sighted.seen == missing) post_add(item);  // The server has lost its latest writes.
}

void dispatcher::follow_backlog(stored::sighting& sighted, stored::term_number term) {
  is_count_due_ = true;
  if (sighted.seen != stored::sighting::kind::claimed) return;
  if (!takes_backlog() || term <= last_lost_term_) return release(sighted.item, term);

  if (const auto known = items_.find(sighted.details.id); known != items_.end()) {
    return queue_up(*known->second, sighted, term);
  }
  const auto item = std::make_shared<tracked_item>(std::move(sighted.details.id),
                                                   std::move(sighted.details.payload), task_options{});
  track(item);
  queue_up(*item, sighted, term);
}

void dispatcher::queue_up(tracked_item& item, const stored::sighting& claimed, stored::term_number term) {
  if (item.at > stage::unclaimed || term <= last_lost_term_) {
    // Its task of an earlier term may be slow to stop. Until the next poll, spare the store the same again.
    if (item.at != stage::gone) may_have_backlog_ = false;
    return release(claimed.item, term);
  }
  item.ticket = claimed.item;
  item.term = term;
  item.crashes = claimed.details.crashes;
  move_to(item, stage::queued);
  const task_ref attempt = make_attempt(shared_from_this(), parts_.lock(), item);
  engine_->submit(*attempt, item.options, engine::if_full::wait);
}

void dispatcher::release(stored::ticket item, stored::term_number term) {
  store_->post(stored::finish{.item = std::move(item), .term = term},
               [](const stored::finish& /*answered*/, const result<void>& /*status*/) {});
}

void dispatcher::post_count() {
  if (idle_waits_.empty() || !counted_idle_waits_.empty()) return;
  is_count_due_ = false;
  counted_idle_waits_.splice(idle_waits_);
  store_->post(stored::count{},
               [self = shared_from_this()](stored::count& counted, const result<void>& status) {
                 const section locked{*self->engine_};
                 if (status && counted.answer.pending + counted.answer.running == 0) {
                   self->wake_all(self->counted_idle_waits_, {});
                 }
                 self->idle_waits_.splice(self->counted_idle_waits_);
                 self->wake_if_drained();
               });
}

}  // namespace weir::detail::inline WEIR_ABI
