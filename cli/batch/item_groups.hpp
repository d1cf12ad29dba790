#pragma once

// `weir run -n`: gathers the items that are to run into groups, each of which makes one command.
//
// A group's first item is its leader. It runs the command and has all the output. The others end as it did,
// but only after it, so that a state never has one of them as done while the output is not safe.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "batch/item_context.hpp"
#include "system/wakeup.hpp"

namespace cli {

class item_groups {
 public:
  explicit item_groups(int most_items) : most_items_(static_cast<std::size_t>(most_items)) {}

  [[nodiscard]] bool are_used() const noexcept { return most_items_ > 1; }

  /// Call as soon as the item is read.
  void expect(item_context& context);

  /// `room` is from `step::room_for`. For a leader, gives the group's items once it is complete. For any
  /// other, gives none once the leader has ended, and `context.ended` is then the leader's, without the
  /// output.
  asio::awaitable<std::vector<const item*>> join(item_context& context, double room);

  /// Call for every item once it has ended, whether or not it joined a group.
  void leave(item_context& context);

  void note_end_of_input();

  /// Call about ten times a second. Lets a group go that waits for items which cannot come before it has run:
  /// there is no room to read them, or the state holds them back.
  void tick(bool can_read);

  /// Lets the incomplete group go.
  void close();

 private:
  struct member {
    item_context* context;
    wakeup changed;
    bool may_go_on = false;
  };

  void note_arrival(item_context& context);
  void close_if_last();

  std::size_t most_items_;
  std::vector<member*> open_;
  double room_taken_ = 0;
  std::unordered_map<const item_context*, std::vector<member*>> followers_;  // By leader.
  std::int64_t expected_ = 0;
  bool has_input_ended_ = false;
  int idle_ticks_ = 0;
};

}  // namespace cli
