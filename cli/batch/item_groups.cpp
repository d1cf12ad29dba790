#include "batch/item_groups.hpp"

#include <utility>

namespace cli {

void item_groups::expect(item_context& context) {
  context.is_expected_in_group = are_used();
  if (are_used()) ++expected_;
}

asio::awaitable<std::vector<const item*>> item_groups::join(item_context& context, double room) {
  const asio::any_io_executor loop = co_await asio::this_coro::executor;
  member self{&context, wakeup{loop}};
  if (room_taken_ + room > 1) close();
  open_.push_back(&self);
  room_taken_ += room;
  if (open_.size() == most_items_) close();
  note_arrival(context);
  while (!self.may_go_on) co_await self.changed.wait();

  std::vector<const item*> items;
  if (const auto led = followers_.find(&context); led != followers_.end()) {
    items.push_back(&context.input);
    for (const member* each : led->second) items.push_back(&each->context->input);
  }
  co_return items;
}

void item_groups::leave(item_context& context) {
  note_arrival(context);
  const auto led = followers_.extract(&context);
  if (!led) return;
  for (member* each : led.mapped()) {
    each->context->ended = without_output(context.ended);
    each->may_go_on = true;
    each->changed.notify();
  }
}

void item_groups::note_end_of_input() {
  has_input_ended_ = true;
  close_if_last();
}

void item_groups::tick(bool can_read) {
  if (followers_.empty() && (expected_ != 0 || !can_read) && ++idle_ticks_ > 4) close();
}

void item_groups::close() {
  room_taken_ = 0;
  if (open_.empty()) return;
  member* leader = open_.front();
  followers_[leader->context].assign(open_.begin() + 1, open_.end());
  open_.clear();
  leader->may_go_on = true;
  leader->changed.notify();
}

void item_groups::note_arrival(item_context& context) {
  if (!std::exchange(context.is_expected_in_group, false)) return;
  --expected_;
  idle_ticks_ = 0;
  close_if_last();
}

void item_groups::close_if_last() {
  if (has_input_ended_ && expected_ == 0) close();
}

}  // namespace cli
