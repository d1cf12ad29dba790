// The syntax is checked once, by `parse`. All else trusts it.

#include "input/json_value.hpp"

#include <array>
#include <charconv>
#include <cstddef>

#include <utf8proc.h>

#include "input/input_errors.hpp"
#include "input/item.hpp"
#include "input/json_syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

std::string_view without_json_spaces(std::string_view text) noexcept {
  while (!text.empty() && is_json_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_json_space(text.back())) text.remove_suffix(1);
  return text;
}

// The offset after the string that opens at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) noexcept {
  std::size_t quote = text.find('"', start + 1);
  while (text[quote - 1] == '\\' && (quote - text.find_last_not_of('\\', quote - 1)) % 2 == 0) {
    quote = text.find('"', quote + 1);
  }
  return quote + 1;
}

// The size of the value that `text` begins with.
std::size_t size_of_value(std::string_view text) noexcept {
  if (text.front() == '"') return end_of_string(text, 0);
  std::size_t at = 0;
  if (text.front() != '{' && text.front() != '[') {
    while (at < text.size() && text[at] != ',' && !is_json_space(text[at])) ++at;
    return at;
  }
  std::size_t depth = 0;
  do {
    const char byte = text[at];
    at = byte == '"' ? end_of_string(text, at) : at + 1;
    if (byte == '{' || byte == '[') ++depth;
    if (byte == '}' || byte == ']') --depth;
  } while (depth > 0);
  return at;
}

// Takes the next value, and the comma or colon before it.
std::string_view take_value(std::string_view& text) noexcept {
  while (text.front() == ',' || text.front() == ':' || is_json_space(text.front())) text.remove_prefix(1);
  const std::string_view value = text.substr(0, size_of_value(text));
  text.remove_prefix(value.size());
  return value;
}

// The number in the \uXXXX that `text` begins with.
std::int32_t escaped_unit(std::string_view text) noexcept {
  std::int32_t unit = 0;
  std::from_chars(&text[2], &text[5] + 1, unit, 16);
  return unit;
}

// Takes a \u escape, or the two that make one character. Half a character gives a negative number.
std::int32_t take_unicode_escape(std::string_view& text) noexcept {
  const std::int32_t first = escaped_unit(text);
  text.remove_prefix(6);
  if (first < 0xD800 || first > 0xDFFF) return first;
  const std::int32_t second = text.starts_with("\\u") ? escaped_unit(text) : 0;
  if (first > 0xDBFF || second < 0xDC00 || second > 0xDFFF) return -1;
  text.remove_prefix(6);
  return 0x10000 + ((first - 0xD800) * 0x400) + (second - 0xDC00);
}

struct unescaped_text {
  std::string text;
  bool has_half_character = false;
};

unescaped_text unescaped(std::string_view text) {
  constexpr std::string_view letters = "\"\\/bfnrt";
  constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
  unescaped_text result;
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    result.text += text.substr(0, at);
    text.remove_prefix(at);
    if (text[1] != 'u') {
      result.text += meanings[letters.find(text[1])];
      text.remove_prefix(2);
      continue;
    }
    const std::int32_t character = take_unicode_escape(text);
    result.has_half_character = result.has_half_character || character < 0;
    std::array<utf8proc_uint8_t, 4> bytes{};
    const auto size = utf8proc_encode_char(character < 0 ? 0xFFFD : character, bytes.data());
    result.text.append(bytes.begin(), bytes.begin() + size);
  }
  result.text += text;
  return result;
}

}  // namespace

json_value json_value::parse(std::string_view text) {
  require_json(text, json_dialect::python);
  return json_value{without_json_spaces(text)};
}

std::optional<json_value> json_value::try_parse(std::string_view text) {
  if (check_json(text, json_dialect::python) != json_syntax::valid) return std::nullopt;
  return json_value{without_json_spaces(text)};
}

json_kind json_value::kind() const noexcept {
  switch (source_.front()) {
    case 'n': return json_kind::null;
    case 't':
    case 'f': return json_kind::boolean;
    case '"': return json_kind::string;
    case '[': return json_kind::array;
    case '{': return json_kind::object;
    default: return json_kind::number;
  }
}

std::string json_value::json() const {
  std::string compact;
  for (std::size_t at = 0; at < source_.size();) {
    const char byte = source_[at];
    if (byte == '"') {
      const std::string_view quoted = source_.substr(at, end_of_string(source_, at) - at);
      const bool is_plain = quoted.find('\\') == std::string_view::npos && is_utf8(quoted);
      compact += is_plain ? quoted : std::string_view{json_string(json_value{quoted}.text())};
      at += quoted.size();
    } else if (byte == 'N' || byte == 'I') {
      if (compact.ends_with('-')) compact.pop_back();
      compact += "null";
      at += std::string_view{byte == 'N' ? "NaN" : "Infinity"}.size();
    } else {
      if (!is_json_space(byte)) compact += byte;
      ++at;
    }
  }
  return compact;
}

std::string json_value::text() const {
  if (kind() != json_kind::string) return json();
  return as_valid_utf8(unescaped(source_.substr(1, source_.size() - 2)).text);
}

bool json_value::is_set() const noexcept {
  if (kind() == json_kind::array || kind() == json_kind::object) {
    return !without_json_spaces(source_.substr(1, source_.size() - 2)).empty();
  }
  return source_ != "null" && source_ != "false" && source_ != R"("")";
}

void json_value::require_exact() const {
  if (!is_utf8(source_)) throw item_error(std::string{not_utf8});
  if (source_.find("\\u") != std::string_view::npos && unescaped(source_).has_half_character) {
    throw item_error(R"(has a \u escape that is only half of a character)");
  }
  if (kind() != json_kind::string && check_json(source_) != json_syntax::valid) {
    throw item_error("is not valid JSON: it has NaN or Infinity");
  }
}

json_value::children::children(json_value parent) noexcept : has_keys_(parent.kind() == json_kind::object) {
  if (has_keys_ || parent.kind() == json_kind::array) {
    rest_ = without_json_spaces(parent.source_.substr(1, parent.source_.size() - 2));
  }
}

std::optional<json_value> json_value::children::next() noexcept {
  if (rest_.empty()) return std::nullopt;
  if (has_keys_) key_ = take_value(rest_);
  return json_value{take_value(rest_)};
}

}  // namespace cli
