#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace weir::detail {

/// Takes an integer of any type without narrowing it or wrapping it round.
class integer {
 public:
  static constexpr std::int64_t max = std::numeric_limits<std::int64_t>::max();

  template <std::integral I>
  constexpr integer(I value) noexcept
      : value_(std::cmp_greater(value, max) ? max : static_cast<std::int64_t>(value)) {}

  template <class Enum>
    requires std::is_enum_v<Enum> && std::is_convertible_v<Enum, std::int64_t>
  constexpr integer(Enum value) noexcept : integer(+value) {}

  constexpr operator std::int64_t() const noexcept { return value_; }

 private:
  std::int64_t value_;
};

/// Every `std::chrono` duration converts to this without overflow, `hours::max()` included.
using duration = std::chrono::duration<double, std::nano>;

/// A length of time inside the library.
using ticks = std::chrono::nanoseconds;

/// A point in time, as the distance from the clock's own zero.
using instant = std::chrono::nanoseconds;

inline constexpr instant never = instant::max();
inline constexpr ticks century = std::chrono::years{100};

/// Clamps to between zero and a century. Not-a-number becomes zero.
constexpr ticks to_ticks(duration length) noexcept {
  if (!(length.count() > 0)) return ticks::zero();
  return length < century ? std::chrono::round<ticks>(length) : century;
}

/// Adds without overflow. The sum stays short of `never`, so it is still a time to wake at.
constexpr instant after(instant start, ticks length) noexcept {
  constexpr instant last = never - ticks{1};
  return start > last - length ? last : start + length;
}

}  // namespace weir::detail
