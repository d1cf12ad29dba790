#pragma once

#include <optional>
#include <string_view>

#include "input/input_layout.hpp"

namespace cli {

/// The format to read the input in, given its first bytes. Empty if it takes more bytes to tell, which it
/// never does once `is_all` says that no more will be offered.
std::optional<input_format> detect_format(const input_layout& layout, std::string_view start, bool is_all);

}  // namespace cli
