#include "flags/quantities.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <stdexcept>
#include <utility>

#include <fmt/core.h>

#include "input/text.hpp"

namespace cli {
namespace {

constexpr seconds longest_duration = std::chrono::days{366};

std::optional<seconds> unit_called(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, double>, 4> units{
      {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}}};
  const auto* found = std::ranges::find(units, name, &decltype(units)::value_type::first);
  return found != units.end() ? std::optional{seconds{found->second}} : std::nullopt;
}

std::optional<seconds> duration_in(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::optional<seconds> unit = digits == text ? seconds{1} : unit_called(text.substr(digits.size()));
  double amount = 0;
  const auto [end, fault] = std::from_chars(digits.data(), digits.data() + digits.size(), amount);
  if (!unit || fault != std::errc{} || end != digits.data() + digits.size()) return std::nullopt;
  return amount * *unit <= longest_duration ? std::optional{amount * *unit} : std::nullopt;
}

[[noreturn]] void expected(std::string_view what, std::string_view text) {
  throw std::invalid_argument(fmt::format("must be {}, not '{}'", what, text));
}

}  // namespace

int parse_count(std::string_view text, int least) {
  const std::optional<int> count = whole_number_in<int>(text);
  if (!count || *count < least) {
    expected(fmt::format("a whole number from {} to {}", least, std::numeric_limits<int>::max()), text);
  }
  return *count;
}

seconds parse_duration(std::string_view text) {
  const std::optional<seconds> length = duration_in(text);
  if (!length) expected("a duration such as 250ms, 2s, 5m or 1h, of at most a year", text);
  return *length;
}

seconds parse_positive_duration(std::string_view text) {
  const seconds length = parse_duration(text);
  if (length < std::chrono::microseconds{1}) expected("longer than zero", text);
  return length;
}

rate parse_rate(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string_view per = slash == std::string_view::npos ? "" : text.substr(slash + 1);
  const std::optional<int> starts = whole_number_in<int>(text.substr(0, slash));
  const std::optional<seconds> window = unit_called(per) ? unit_called(per) : duration_in(per);
  if (!starts || *starts < 1 || !window || *window < std::chrono::microseconds{1}) {
    expected("a whole number of starts in a time, such as 20/s, 100/m, 5000/h or 1/10s", text);
  }
  return {*starts, *window};
}

}  // namespace cli
