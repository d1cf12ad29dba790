#pragma once

#include <string>
#include <string_view>

namespace cli {

/// What an XML error document says: the text of elements such as `Code`, `Message` and `faultstring`, or all
/// its text if it has none of those. The document may be cut short or malformed.
[[nodiscard]] std::string xml_message(std::string_view document);

}  // namespace cli
