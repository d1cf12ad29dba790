#include "http/fields.hpp"

#include <algorithm>
#include <cstddef>

namespace weir::http::impl {
namespace {

constexpr char lowered(char byte) noexcept {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

constexpr bool is_same_letter(char left, char right) noexcept { return lowered(left) == lowered(right); }

}  // namespace

bool equals_in_any_case(std::string_view left, std::string_view right) noexcept {
  return left.size() == right.size() && std::ranges::equal(left, right, is_same_letter);
}

bool contains_in_any_case(std::string_view text, std::string_view part) noexcept {
  return !std::ranges::search(text, part, is_same_letter).empty();
}

std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string_view unquoted(std::string_view text) noexcept {
  const bool is_quoted = text.size() >= 2 && text.starts_with('"') && text.ends_with('"');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::string_view take_part(std::string_view& text, std::string_view separators) noexcept {
  std::size_t end = 0;
  for (bool is_in_quotes = false; end < text.size(); ++end) {
    if (text[end] == '"') is_in_quotes = !is_in_quotes;
    if (!is_in_quotes && separators.find(text[end]) != std::string_view::npos) break;
  }
  const std::string_view part = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return trimmed(part);
}

std::string_view value_of(std::span<const header> headers, std::string_view name) noexcept {
  for (const header& each : headers) {
    if (equals_in_any_case(each.name, name)) return trimmed(each.value);
  }
  return {};
}

std::string_view parameter_of(std::string_view text, std::string_view name) noexcept {
  while (!text.empty()) {
    std::string_view pair = take_part(text, ";,");
    if (equals_in_any_case(take_part(pair, "="), name)) return unquoted(trimmed(pair));
  }
  return {};
}

std::optional<double> parse_number(std::string_view text) noexcept {
  constexpr double largest = 1e18;
  constexpr std::size_t most_decimals = 9;
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  if (whole.empty() || !std::ranges::all_of(whole, is_digit) || !std::ranges::all_of(fraction, is_digit)) {
    return std::nullopt;
  }
  const auto read = [&](std::string_view digits) {
    double number = 0;
    for (const char digit : digits) number = std::min((number * 10) + (digit - '0'), largest);
    return number;
  };
  const std::string_view decimals = fraction.substr(0, most_decimals);
  double scale = 1;
  for (std::size_t left = decimals.size(); left > 0; --left) scale *= 10;
  return read(whole) + (read(decimals) / scale);
}

}  // namespace weir::http::impl
