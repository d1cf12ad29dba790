#include "runtime/lane.hpp"

#include <algorithm>
#include <ranges>

#include "runtime/context.hpp"
#include "runtime/runner.hpp"

namespace weir::detail::inline WEIR_ABI {

lane::holding::holding(lane& held) noexcept
    : lane_(&held),
      outer_lane_(std::exchange(held_here_, &held)),
      outer_runner_(std::exchange(running_here, held.tenant)) {
  held.home_->note_thread();
  this_threads_slice.note_fresh_turn();
}

void lane::holding::run_backlog() {
  while (const std::unique_ptr<deferred> next = lane_->next_or_let_go()) {
    running_here = lane_->tenant;
    next->call();
  }
  is_held_ = false;
}

lane::holding::~holding() {
  held_here_ = outer_lane_;
  running_here = outer_runner_;
  if (!is_held_) return;
  // A handler threw.
  while (const std::unique_ptr<deferred> next = lane_->next_or_let_go()) next->post_again(*lane_);
}

void lane::defer(std::unique_ptr<deferred> later) {
  {
    const std::scoped_lock lock{mutex_};
    state seen = state::held;
    if (state_.compare_exchange_strong(seen, state::contended) || seen == state::contended) {
      return backlog_.push_back(*later.release());
    }
  }
  later->post_again(*this);  // The holder has just left.
}

std::unique_ptr<lane::deferred> lane::next_or_let_go() noexcept {
  state expected = state::held;
  if (state_.compare_exchange_strong(expected, state::free, std::memory_order_release)) return nullptr;
  const std::scoped_lock lock{mutex_};
  std::unique_ptr<deferred> next{backlog_.pop_front()};
  if (backlog_.empty()) state_ = state::held;
  return next;
}

lane& lane_pool::rent() {
  const std::scoped_lock lock{mutex_};
  // What a task left behind may be running in its lane, and for long.
  const auto found = std::ranges::find_if(std::views::reverse(vacant_), &lane::is_free);
  if (found == vacant_.rend()) return all_.emplace_back(*home_);
  lane& rented = *std::exchange(*found, vacant_.back());
  vacant_.pop_back();
  return rented;
}

void lane_pool::give_back(lane& vacated) noexcept {
  const std::scoped_lock lock{mutex_};
  vacant_.push_back(&vacated);
}

}  // namespace weir::detail::inline WEIR_ABI
