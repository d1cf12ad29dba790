#pragma once

#include <string>
#include <string_view>

namespace cli {

/// With its control characters spelled out, so that a terminal shows it as one line of text.
std::string escaped(std::string_view text);

/// As one word that bash reads back, and that holds no control character.
std::string shell_quoted(std::string_view word);

/// For a message. A long item loses its middle, since URLs and paths differ at their ends.
std::string shortened(std::string_view item);

}  // namespace cli
