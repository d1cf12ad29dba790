#pragma once

#include <string_view>

#include "output/console.hpp"
#include "output/outcome.hpp"

namespace cli {

/// One line on standard output. Large output passes through in pieces.
void write_json_record(console& to, work_kind kind, std::string_view item, const outcome& ended);

/// Without a last UTF-8 character that more bytes might complete.
std::string_view whole_characters(std::string_view bytes);

}  // namespace cli
