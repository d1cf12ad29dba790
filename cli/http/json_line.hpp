#pragma once

#include <optional>

#include "output/spool.hpp"

namespace cli {

/// If `body` is one JSON object or array on several lines, returns it without the white space between its
/// tokens. Every token keeps its bytes, so no number loses a digit. Returns nothing for any other body.
[[nodiscard]] std::optional<spool> json_on_one_line(const spool& body);

}  // namespace cli
