#include "http/hosts.hpp"

namespace cli {

bool host_state::note_lost_connection(std::uint64_t item) noexcept {
  if (!first_to_lose_) first_to_lose_ = item;
  have_several_lost_ = have_several_lost_ || first_to_lose_ != item;
  return have_several_lost_;
}

void host_state::note_reply() noexcept {
  first_to_lose_.reset();
  have_several_lost_ = false;
}

hopeless_signs::streak hopeless_signs::note(const std::string& name, sign seen) {
  if (seen == sign::none) {
    streaks_.erase(name);
    return {};
  }
  streak& current = streaks_[name];
  if (current.of != seen) current = {.of = seen, .began = std::chrono::steady_clock::now()};
  ++current.length;
  return current;
}

}  // namespace cli
