#include "runtime/execution/serializer.hpp"

#include <algorithm>
#include <ranges>

namespace weir::detail::inline WEIR_ABI {

serializer::guard::guard(serializer& held) noexcept
    : held_(&held),
      outer_serializer_(std::exchange(current_thread.held_serializer, &held)),
      outer_runner_(std::exchange(current_thread.active_runner, held.owner)) {
  held.threads_->count_this_thread();
  current_thread.slice.note_new_handler();
}

void serializer::guard::run_backlog() {
  while (const std::unique_ptr<deferred> next = held_->next_or_let_go()) {
    current_thread.active_runner = held_->owner;
    next->call();
  }
  is_held_ = false;
}

serializer::guard::~guard() {
  current_thread.held_serializer = outer_serializer_;
  current_thread.active_runner = outer_runner_;
  if (!is_held_) return;
  // A handler threw.
  while (const std::unique_ptr<deferred> next = held_->next_or_let_go()) next->post_again(*held_);
}

void serializer::defer(std::unique_ptr<deferred> later) {
  {
    const std::scoped_lock lock{mutex_};
    state seen = state::held;
    if (state_.compare_exchange_strong(seen, state::contended) || seen == state::contended) {
      return backlog_.push_back(*later.release());
    }
  }
  later->post_again(*this);  // The holder has just left.
}

std::unique_ptr<serializer::deferred> serializer::next_or_let_go() noexcept {
  state expected = state::held;
  if (state_.compare_exchange_strong(expected, state::free, std::memory_order_release)) return nullptr;
  const std::scoped_lock lock{mutex_};
  std::unique_ptr<deferred> next{backlog_.pop_front()};
  if (backlog_.empty()) state_ = state::held;
  return next;
}

serializer& serializer_pool::acquire() {
  const std::scoped_lock lock{mutex_};
  // An unused one may still be held, by a long handler that its last task left behind.
  const auto found = std::ranges::find_if(std::views::reverse(unused_), &serializer::is_free);
  if (found == unused_.rend()) return all_.emplace_back(*threads_);
  serializer& acquired = *std::exchange(*found, unused_.back());
  unused_.pop_back();
  return acquired;
}

void serializer_pool::release(serializer& unused) noexcept {
  const std::scoped_lock lock{mutex_};
  unused_.push_back(&unused);
}

}  // namespace weir::detail::inline WEIR_ABI
