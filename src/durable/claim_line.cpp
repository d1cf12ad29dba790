#include "durable/claim_line.hpp"

#include <utility>

namespace weir::detail::inline WEIR_ABI {

bool claim_line::comes_first::operator()(const tracked_item* left, const tracked_item* right) const noexcept {
  if (left->options.priority != right->options.priority) {
    return left->options.priority > right->options.priority;
  }
  return left->arrival < right->arrival;
}

void claim_line::push(tracked_item& waiting) {
  remove(waiting);
  if (waiting.key.empty()) {
    line_.insert(line_.end(), &waiting);
    return;
  }
  const auto key = keys_.try_emplace(waiting.key).first;
  key->second.parked.insert(&waiting);
  hand_out_shares(key);
}

void claim_line::note_claimed(tracked_item& claimed) {
  if (!claimed.has_key_share) return remove(claimed);
  line_.erase(&claimed);
}

void claim_line::note_held(tracked_item& held) {
  remove(held);
  watched_.push_back(held);
}

void claim_line::remove(tracked_item& leaving) {
  line_.erase(&leaving);
  if (list<tracked_item>::is_linked(leaving)) list<tracked_item>::remove(leaving);
  const auto key = keys_.find(leaving.key);
  if (key == keys_.end()) return;
  key->second.parked.erase(&leaving);
  if (std::exchange(leaving.has_key_share, false)) --key->second.shares;
  hand_out_shares(key);
}

void claim_line::hand_out_shares(keys::iterator key) {
  auto& [shares, parked] = key->second;
  for (; shares < shares_for_each_key_ && !parked.empty(); ++shares) {
    (*parked.begin())->has_key_share = true;
    line_.insert(parked.extract(parked.begin()));
  }
  if (shares == 0) keys_.erase(key);
}

void claim_line::append_first(std::size_t most, items& to) const {
  for (auto next = line_.begin(); next != line_.end() && most > 0; ++next, --most) {
    to.push_back((*next)->shared_from_this());
  }
}

void claim_line::append_watched(std::size_t most, items& to) {
  list<tracked_item> looked_at;
  for (; most > 0 && !watched_.empty(); --most) {
    tracked_item& next = *watched_.pop_front();
    to.push_back(next.shared_from_this());
    looked_at.push_back(next);
  }
  watched_.splice(looked_at);
}

}  // namespace weir::detail::inline WEIR_ABI
