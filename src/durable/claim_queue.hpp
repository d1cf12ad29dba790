#pragma once

// The items that wait to be claimed, by priority and then in order of arrival.
//
// Each key may have only a few items that are ready to be claimed, or are claimed and not yet called. Its
// others are parked until one of those has been called or has left. So a busy key neither hides the other
// keys nor gets all its items claimed. With fair keys, an item that stops being parked counts as having just
// arrived, so keys take turns.
//
// Two kinds of item stand apart. One that another worker holds is only looked at now and then. One that a
// running task waits for is claimed whether or not there is room, since that task may be what takes the room.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "durable/tracked_item.hpp"

namespace weir::detail::inline WEIR_ABI {

class claim_queue {
 public:
  using items = std::vector<item_ptr>;

  explicit claim_queue(bool has_fair_keys) noexcept : has_fair_keys_(has_fair_keys) {}

  /// Gives a new item its place in the order.
  void note_arrival(tracked_item& item) noexcept { item.arrival = arrivals_++; }
  void set_key_quota(std::size_t items_for_each_key) noexcept { key_quota_ = items_for_each_key; }

  void push(tracked_item& waiting);
  /// It leaves the queue, but counts towards its key's quota until `remove`.
  void note_claimed(tracked_item& claimed);
  void note_held_elsewhere(tracked_item& held);
  /// From wherever it is, if anywhere.
  void remove(tracked_item& leaving);

  /// Appends the first of those that are ready.
  void append_ready(std::size_t most, items& to) const { append(ready_, most, to); }
  void append_blocking(std::size_t most, items& to) const { append(blocking_, most, to); }
  /// Appends those held elsewhere that have gone longest without a look.
  void append_held(std::size_t most, items& to);

  [[nodiscard]] bool has_ready() const noexcept { return !ready_.empty(); }
  [[nodiscard]] bool has_blocking() const noexcept { return !blocking_.empty(); }
  [[nodiscard]] bool has_held() const noexcept { return !held_.empty(); }
  [[nodiscard]] static bool is_held(const tracked_item& item) noexcept {
    return list<tracked_item>::is_linked(item);
  }

 private:
  struct comes_first {
    bool operator()(const tracked_item* left, const tracked_item* right) const noexcept;
  };
  using ordered = std::set<tracked_item*, comes_first>;

  struct key_items {
    std::size_t in_quota = 0;
    ordered parked;
  };
  using keys = std::map<std::string, key_items, std::less<>>;

  static void append(const ordered& from, std::size_t most, items& to);
  void fill_quota(keys::iterator key);

  ordered ready_;
  ordered blocking_;
  list<tracked_item> held_;
  keys keys_;
  std::size_t key_quota_ = 1;
  std::uint64_t arrivals_ = 0;
  bool has_fair_keys_;
};

}  // namespace weir::detail::inline WEIR_ABI
