#pragma once

// Checks JSON without decoding it. A JSON library would reject a whole row for half an emoji or a huge number
// in a field that nobody uses.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace cli {

inline constexpr std::size_t deepest_json = 256;
inline constexpr std::string_view json_spaces = " \t\r\n";

constexpr bool is_json_space(char byte) noexcept {
  return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/// Python writes NaN and Infinity, though JSON has no such numbers.
enum class json_dialect : std::uint8_t { strict, python };

/// Throws `item_error`, with words that can follow "line 3", unless the text is one JSON value.
void require_json(std::string_view text, json_dialect dialect);

enum class json_syntax : std::uint8_t { valid, unfinished, invalid };

json_syntax check_json(std::string_view text, json_dialect dialect = json_dialect::strict);

}  // namespace cli
