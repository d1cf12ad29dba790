#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "core/call_log.hpp"

namespace weir::detail {

constexpr double seconds_in(ticks length) noexcept { return std::chrono::duration<double>{length}.count(); }

/// What led up to a round's first refusal, and what followed. Times are in seconds from the refused call.
struct evidence {
  /// The accepted calls before the refused one, oldest first. Earlier rounds' calls still weigh on a limit.
  std::vector<double> accepted;
  std::size_t round_begins = 0;  // An index into `accepted`.

  // The calls before those, which are taken to have come at the same pace.
  double forgotten = 0;

  double at_once = 0;       // The refused call included.
  double most_at_once = 0;  // Among the round's accepted calls.

  // When the other side took calls again.
  double stated_wait = 0;  // Or 0.
  double shut_until = 0;
  double said_open_by = 0;
  double seen_open_by = 0;

  double further_refusals = 0;  // Before calls were taken again.
  double refusal_took = 0;
  /// When one of the calls beside the refused one ended, as far as we know.
  double first_end = 0;

  [[nodiscard]] double accepted_in_round() const noexcept {
    return static_cast<double>(accepted.size() - round_begins);
  }
  [[nodiscard]] double forgotten_since(double time) const noexcept;

  /// Calls a second just before the refusal, or 0 if they all came at once.
  [[nodiscard]] double last_pace() const noexcept;
};

/// The latest calls and their answers, numbered as in the limiter's log.
class call_history {
 public:
  /// Begins with the calls in `earlier`, of which only the times are known.
  call_history(const call_log& earlier, std::int64_t under_way);

  void note_call(instant at, std::int64_t under_way);
  void note_success(std::int64_t number, std::int64_t at_once, instant at) noexcept;
  void note_refusal(std::int64_t number, instant at) noexcept;

  [[nodiscard]] std::int64_t next_number() const noexcept { return first_number_ + std::ssize(calls_); }

  /// A forgotten call reads as the oldest one that is not.
  [[nodiscard]] instant time_of(std::int64_t number) const noexcept { return calls_[index_of(number)].at; }

  /// For the round from call `first` to call `refused`. The other side is taken to be open `now`.
  [[nodiscard]] evidence gather(std::int64_t first, std::int64_t refused, std::int64_t at_once,
                                std::optional<ticks> stated_wait, instant now) const;

 private:
  enum class answer : std::uint8_t { unknown, accepted, refused };

  struct record {
    instant at;
    instant ended = instant::min();
    std::uint16_t at_once = 0;  // 0 if unknown.
    answer heard = answer::unknown;
  };

  [[nodiscard]] bool holds(std::int64_t number) const noexcept {
    return number >= first_number_ && number < next_number();
  }
  [[nodiscard]] std::size_t index_of(std::int64_t number) const noexcept;

  // These take indexes into `calls_`.
  void find_accepted(evidence& found, std::size_t first, std::size_t refused) const;
  /// Returns the index after the refused call's burst.
  std::size_t find_overtakers(evidence& found, std::size_t refused) const;
  void find_reopening(evidence& found, std::size_t refused, std::size_t next, instant now) const noexcept;

  std::deque<record> calls_;
  std::int64_t first_number_;
};

}  // namespace weir::detail
