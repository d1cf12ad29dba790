#pragma once

// What a run has learnt of the hosts that it calls. One reply does not show whether a host is down or a token
// is wrong, but several do.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace cli {

class host_state {
 public:
  /// Whether it has served a request in this run.
  bool is_up = false;
  /// Whether its bare 503s have ever outlasted the brief pauses that suit a fast limiter.
  bool refuses_for_long = false;
  bool last_gave_bare_503 = false;

  /// Returns a number for the request, higher than any before.
  [[nodiscard]] std::uint64_t begin_request() {
    under_way_.push_back(++last_request_);
    return last_request_;
  }
  void end_request(std::uint64_t number) noexcept { std::erase(under_way_, number); }
  [[nodiscard]] std::uint64_t last_request() const noexcept { return last_request_; }
  [[nodiscard]] bool is_serving_any_up_to(std::uint64_t number) const noexcept {
    return !under_way_.empty() && under_way_.front() <= number;
  }

  /// Notes that a connection was lost, by the item with this number. Returns whether another item has lost
  /// one too since the last reply, which points at the host and not at the item.
  bool note_lost_connection(std::uint64_t item) noexcept;
  void note_reply() noexcept;

 private:
  std::vector<std::uint64_t> under_way_;  // Ascending.
  std::uint64_t last_request_ = 0;
  std::optional<std::uint64_t> first_to_lose_;
  bool have_several_lost_ = false;
};

/// Counts the signs, in a row, that it is no use going on. It keeps nothing for a name whose last attempt
/// showed none.
class hopeless_signs {
 public:
  enum class sign : std::uint8_t { none, unauthorized, no_connection, unavailable };

  struct streak {
    sign of = sign::none;
    int length = 0;
    std::chrono::steady_clock::time_point began{};
  };

  /// Returns the streak that this sign belongs to.
  streak note(const std::string& name, sign seen);

 private:
  std::unordered_map<std::string, streak> streaks_;
};

}  // namespace cli
