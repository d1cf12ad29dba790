#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/item.hpp"

namespace cli {

inline constexpr std::size_t deepest_json = 256;
inline constexpr std::string_view json_spaces = " \t\r\n";

/// The value at each of `paths`, which are keys and indices joined by dots. Numbers keep their digits.
/// Throws `item_error`, with words that can follow "line 3", if the text is not JSON, or if a wanted value is
/// there twice or is not Unicode. Other strings are not decoded, so their content cannot fail.
std::vector<std::optional<field_value>> json_fields(std::string_view text,
                                                    std::span<const std::string> paths);

/// The text of a JSON string that is given with its quotes. Throws `item_error` if it is not Unicode.
std::string json_string_text(std::string_view quoted);

enum class json_syntax : std::uint8_t { valid, unfinished, invalid };

json_syntax check_json(std::string_view text);

}  // namespace cli
