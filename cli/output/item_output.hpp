#pragma once

#include <optional>
#include <string_view>

#include "options.hpp"
#include "output/console.hpp"
#include "output/outcome.hpp"

namespace cli {

/// An item's output or record, and its line on standard error if it did not succeed.
void write_outcome(console& to, const output_options& options, work_kind kind, std::string_view item,
                   const outcome& ended);

/// With a tag, each line gets that and a tab before it.
void write_lines(console& to, stream which, const spool& lines, std::optional<std::string_view> tag);

}  // namespace cli
