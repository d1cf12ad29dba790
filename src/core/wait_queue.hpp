#pragma once

// Waiting entries in the order of their turns: a list for each rank in use, and one for the entries that
// yield to all others. Only joining a rank other than the default needs a look-up, in time logarithmic in the
// number of ranks.

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include <weir/detail/entry.hpp>

namespace weir::detail {

/// An entry's place among those that wait. The lesser goes first.
struct turn {
  std::int64_t rank;
  std::int64_t order;

  friend auto operator<=>(const turn&, const turn&) = default;
};

inline std::int64_t rank_of(const entry& waiting) noexcept {
  return (std::int64_t{waiting.priority} * -2) - (waiting.goes_first ? 1 : 0);
}

inline turn turn_of(const entry& waiting) noexcept { return {rank_of(waiting), waiting.order}; }

class wait_queue {
 public:
  [[nodiscard]] entry* front() const noexcept {
    if (others_.empty()) return usual_.empty() ? yielding_.front() : usual_.front();
    const auto& [rank, first] = *others_.begin();
    return rank < 0 || usual_.empty() ? first.front() : usual_.front();
  }

  /// Where its first entry stands among those of other wait queues.
  [[nodiscard]] turn front_turn() const noexcept {
    const turn own = turn_of(*front());
    return {own.rank, std::max(own.order, last_turn_)};
  }

  /// With fair keys, a grant sends the whole wait queue behind all that have arrived so far.
  void take_turn(entry& granted, std::int64_t arrival) noexcept {
    granted.order = std::max(granted.order, std::exchange(last_turn_, arrival));
  }
  void give_back_turn(const entry& revoked) noexcept { last_turn_ = std::min(last_turn_, revoked.order); }

  [[nodiscard]] const list<entry>& yielding() const noexcept { return yielding_; }

  void push_back(entry& added) { list_for(added).push_back(added); }
  void push_front(entry& added) { list_for(added).push_front(added); }

  void remove(entry& removed) noexcept {
    list<entry>::remove(removed);
    if (!others_.empty()) drop_empty_lists();
  }

 private:
  list<entry>& list_for(const entry& added) {
    const std::int64_t rank = rank_of(added);
    return rank == 0 ? usual_ : other_list(added, rank);
  }

  [[gnu::noinline]] list<entry>& other_list(const entry& added, std::int64_t rank) {
    return added.yields ? yielding_ : others_[rank];
  }

  // The first list is never left empty. The others go in sweeps, since a look-up would miss the cache.
  [[gnu::noinline]] void drop_empty_lists() noexcept {
    const auto is_empty = [](const auto& ranked) { return ranked.second.empty(); };
    if (is_empty(*others_.begin())) {
      others_.erase(others_.begin(), std::ranges::find_if_not(others_, is_empty));
    } else if (++removals_since_sweep_ > (others_.size() / 2) + least_between_sweeps) {
      std::erase_if(others_, is_empty);
      removals_since_sweep_ = 0;
    }
  }

  static constexpr std::size_t least_between_sweeps = 1024;

  list<entry> usual_;
  std::map<std::int64_t, list<entry>> others_;
  list<entry> yielding_;
  std::int64_t last_turn_ = 0;
  std::size_t removals_since_sweep_ = 0;
};

}  // namespace weir::detail
