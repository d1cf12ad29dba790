#pragma once

// Other tools spell a field {id}, {{id}}, ${id} or :id. Taken as text, that would make the same request or
// file for every item, so these functions throw `fatal_error` with weir's spelling.

#include <string_view>

#include "input/text_template.hpp"

namespace cli {

void refuse_foreign_placeholders_in_url(const text_template& url, std::string_view braces);
void refuse_foreign_placeholders_in_path(const text_template& path, std::string_view braces);

}  // namespace cli
