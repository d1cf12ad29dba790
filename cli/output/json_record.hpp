#pragma once

#include <functional>
#include <string_view>

#include "output/outcome.hpp"

namespace cli {

using byte_sink = std::function<void(std::string_view)>;

/// One line. Large output passes through in pieces.
void write_json_record(const byte_sink& write, work_kind kind, std::string_view item, const outcome& ended);

/// Without a last UTF-8 character that more bytes might complete.
std::string_view whole_characters(std::string_view bytes);

}  // namespace cli
