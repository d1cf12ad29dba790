#pragma once

#include <cstdint>
#include <unordered_map>

#include "system/wakeup.hpp"

namespace cli {

/// Whose turn it is to print. Without `-k` it is always everyone's.
class print_order {
 public:
  explicit print_order(bool keeps_order) : keeps_order_(keeps_order) {}

  [[nodiscard]] bool is_turn_of(std::uint64_t number) const noexcept {
    return !keeps_order_ || number == next_;
  }

  asio::awaitable<void> wait_for_turn(std::uint64_t number) {
    wakeup turn{co_await asio::this_coro::executor};
    waiting_[number] = &turn;
    while (!is_turn_of(number)) co_await turn.wait();
    waiting_.erase(number);
  }

  /// How many wait for an item that has not ended.
  [[nodiscard]] std::int64_t behind_slow_item() const {
    return waiting_.contains(next_) ? 0 : std::ssize(waiting_);
  }

  /// Every item passes its turn once. The next goes on only when this one has suspended.
  void pass_turn() {
    if (const auto found = waiting_.find(++next_); found != waiting_.end()) found->second->notify();
  }

  /// An item was left undone. What a state can keep of later ones waits for the run that fills the gap.
  void note_gap() noexcept { has_gap_ = keeps_order_; }
  [[nodiscard]] bool has_gap() const noexcept { return has_gap_; }

 private:
  bool keeps_order_;
  bool has_gap_ = false;
  std::uint64_t next_ = 1;
  std::unordered_map<std::uint64_t, wakeup*> waiting_;
};

}  // namespace cli
