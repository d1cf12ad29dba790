#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

constexpr bool is_ascii(char byte) noexcept { return static_cast<unsigned char>(byte) < 0x80; }
constexpr bool is_ascii_control(char byte) noexcept {
  return static_cast<unsigned char>(byte) < ' ' || byte == '\x7F';
}
constexpr bool is_ascii_digit(char byte) noexcept { return byte >= '0' && byte <= '9'; }
constexpr bool is_ascii_alphanumeric(char byte) noexcept {
  return is_ascii_digit(byte) || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}
constexpr bool is_one_of(char byte, std::string_view bytes) noexcept {
  return bytes.find(byte) != std::string_view::npos;
}

/// Files that were joined may have one at the start of any line.
constexpr std::string_view without_byte_order_marks(std::string_view line) noexcept {
  while (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  return line;
}

/// Without the spaces and tabs around it.
std::string_view trimmed(std::string_view text) noexcept;
std::string ascii_lowercase(std::string_view text);
/// Whether it has only letters of any script, digits and the given punctuation.
bool has_only_letters_and(std::string_view text, std::string_view punctuation) noexcept;

bool is_utf8(std::string_view text) noexcept;
/// With U+FFFD for each byte that is not part of a character.
std::string as_valid_utf8(std::string text);
/// The form in which names are compared: NFKC with case folding. Text that is not UTF-8 stays as it is.
std::string folded(std::string_view text);

/// Empty unless all of the text is a decimal number that fits.
template <std::integral Number>
std::optional<Number> whole_number_in(std::string_view text) noexcept {
  Number number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc{} && end == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

/// Encodes every byte but letters, digits, `-._~` and those of `kept`.
std::string percent_encoded(std::string_view text, std::string_view kept = {});

/// With its quotes. Throws `item_error` unless the text is UTF-8.
std::string json_string(std::string_view text);

}  // namespace cli
