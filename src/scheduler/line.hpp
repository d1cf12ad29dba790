#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>

#include <weir/detail/entry.hpp>

namespace weir::detail {

/// An entry's place among those that wait. The lesser goes first.
struct turn {
  std::int64_t rank;
  std::int64_t order;

  friend auto operator<=>(const turn&, const turn&) = default;
};

inline std::int64_t rank_of(const entry& waiting) noexcept {
  return (std::int64_t{waiting.priority} * -2) - (waiting.sent_back ? 1 : 0);
}

inline turn turn_of(const entry& waiting) noexcept { return {rank_of(waiting), waiting.order}; }

/// Waiting entries in the order of their turns: a list for each rank in use. The default rank needs no
/// look-up, and the others take time logarithmic in the number of ranks.
class line {
 public:
  [[nodiscard]] entry* front() const noexcept {
    if (others_.empty()) return usual_.front();
    const auto& [rank, first] = *others_.begin();
    return rank < 0 || usual_.empty() ? first.front() : usual_.front();
  }

  void push_back(entry& added) { list_for(added).push_back(added); }
  void push_front(entry& added) { list_for(added).push_front(added); }

  void remove(entry& removed) noexcept {
    list<entry>::remove(removed);
    if (!others_.empty()) drop_if_empty(rank_of(removed));
  }

 private:
  list<entry>& list_for(const entry& added) {
    const std::int64_t rank = rank_of(added);
    return rank == 0 ? usual_ : other_list(rank);
  }

  [[gnu::noinline]] list<entry>& other_list(std::int64_t rank) { return others_[rank]; }

  [[gnu::noinline]] void drop_if_empty(std::int64_t rank) noexcept {
    const auto found = others_.begin()->first == rank ? others_.begin() : others_.find(rank);
    if (found != others_.end() && found->second.empty()) others_.erase(found);
  }

  list<entry> usual_;
  std::map<std::int64_t, list<entry>> others_;
};

}  // namespace weir::detail
