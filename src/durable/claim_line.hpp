#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "durable/tracked_item.hpp"

namespace weir::detail::inline WEIR_ABI {

/// The items that wait to be claimed, by priority and then in order of arrival.
///
/// Only a few of each key have a share, and stand in line; the rest are parked until one of those has been
/// called or has left. So one busy key neither hides the others nor gets all its items claimed.
class claim_line {
 public:
  using items = std::vector<std::shared_ptr<tracked_item>>;

  void set_shares_for_each_key(std::size_t shares) noexcept { shares_for_each_key_ = shares; }

  void push(tracked_item& waiting);
  /// It leaves the line, but keeps its share until `remove`.
  void note_claimed(tracked_item& claimed);
  /// Another worker holds it, so it is only watched.
  void note_held(tracked_item& held);
  /// From wherever it is, if anywhere.
  void remove(tracked_item& leaving);

  /// Appends the first in line.
  void append_first(std::size_t most, items& to) const;
  /// Appends those of the watched that have gone longest without a look.
  void append_watched(std::size_t most, items& to);

  [[nodiscard]] std::size_t length() const noexcept { return line_.size(); }
  [[nodiscard]] bool has_watched() const noexcept { return !watched_.empty(); }

 private:
  struct comes_first {
    bool operator()(const tracked_item* left, const tracked_item* right) const noexcept;
  };
  using ordered = std::set<tracked_item*, comes_first>;

  struct key_line {
    std::size_t shares = 0;
    ordered parked;
  };
  using keys = std::map<std::string, key_line, std::less<>>;

  void hand_out_shares(keys::iterator key);

  ordered line_;
  list<tracked_item> watched_;
  keys keys_;
  std::size_t shares_for_each_key_ = 1;
};

}  // namespace weir::detail::inline WEIR_ABI
