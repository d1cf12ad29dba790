#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cli {

/// Where in an XML document a placeholder stands.
enum class xml_place : std::uint8_t { text, attribute, name, cdata, other_markup };

/// The place at the end of `start`, which is the beginning of a document.
xml_place xml_place_after(std::string_view start);

/// The value as it must be written in that place. Throws `item_error` if it cannot be.
std::string xml_escaped(std::string_view value, xml_place place);

}  // namespace cli
