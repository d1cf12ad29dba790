#include "input/header_template.hpp"

#include "exit_code.hpp"

namespace cli {
namespace {

bool has_line_break(std::string_view text) { return text.find_first_of("\r\n") != std::string_view::npos; }

}  // namespace

header_template::header_template(std::string_view line, template_set& templates)
    : text_(templates.parse(line)) {
  // The line may hold a credential, so the message does not show it.
  if (has_line_break(line)) throw fatal_error(exit_code::bad_usage, "a header cannot have a line break");
}

std::string header_template::expand(const item& input) const {
  std::string line = text_.expand(input);
  if (has_line_break(line)) throw item_error("it has a line break, which cannot go into a header");
  return line;
}

}  // namespace cli
