#include "durable/claim_queue.hpp"

#include <utility>

namespace weir::detail::inline WEIR_ABI {

bool claim_queue::comes_first::operator()(const tracked_item* left,
                                          const tracked_item* right) const noexcept {
  if (left->options.priority != right->options.priority) {
    return left->options.priority > right->options.priority;
  }
  return left->arrival < right->arrival;
}

void claim_queue::push(tracked_item& waiting) {
  remove(waiting);
  if (waiting.blocks_a_task) {
    blocking_.insert(&waiting);
  } else if (waiting.options.key.empty()) {
    ready_.insert(ready_.end(), &waiting);
  } else {
    const auto key = keys_.try_emplace(waiting.options.key).first;
    key->second.parked.insert(&waiting);
    fill_quota(key);
  }
}

void claim_queue::note_claimed(tracked_item& claimed) {
  if (!claimed.is_in_key_quota) return remove(claimed);
  ready_.erase(&claimed);
}

void claim_queue::note_held_elsewhere(tracked_item& held) {
  remove(held);
  held_.push_back(held);
}

void claim_queue::remove(tracked_item& leaving) {
  ready_.erase(&leaving);
  blocking_.erase(&leaving);
  if (is_held(leaving)) list<tracked_item>::remove(leaving);
  const auto key = keys_.find(leaving.options.key);
  if (key == keys_.end()) return;
  key->second.parked.erase(&leaving);
  if (std::exchange(leaving.is_in_key_quota, false)) --key->second.in_quota;
  fill_quota(key);
}

void claim_queue::fill_quota(keys::iterator key) {
  auto& [in_quota, parked] = key->second;
  for (; in_quota < key_quota_ && !parked.empty(); ++in_quota) {
    auto next = parked.extract(parked.begin());
    next.value()->is_in_key_quota = true;
    if (has_fair_keys_) note_arrival(*next.value());
    ready_.insert(std::move(next));
  }
  if (in_quota == 0) keys_.erase(key);
}

void claim_queue::append(const ordered& from, std::size_t most, items& to) {
  for (auto next = from.begin(); next != from.end() && most > 0; ++next, --most) {
    to.push_back((*next)->shared_from_this());
  }
}

void claim_queue::append_held(std::size_t most, items& to) {
  list<tracked_item> looked_at;
  for (; most > 0 && !held_.empty(); --most) {
    tracked_item& next = *held_.pop_front();
    to.push_back(next.shared_from_this());
    looked_at.push_back(next);
  }
  held_.splice(looked_at);
}

}  // namespace weir::detail::inline WEIR_ABI
