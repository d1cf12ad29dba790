#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/item.hpp"

namespace cli {

inline constexpr std::size_t deepest_json = 256;

/// The values at `paths`, which are keys and indices joined by dots. Numbers keep their digits.
/// Throws `item_error`, with words that can follow "line 3", unless the text is JSON that has each once.
std::vector<field_value> json_fields(std::string_view text, std::span<const std::string> paths);

}  // namespace cli
