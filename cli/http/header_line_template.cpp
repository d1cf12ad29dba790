#include "http/header_line_template.hpp"

#include <algorithm>
#include <cstddef>

#include "exit_code.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

void check_fits_in_header(std::string_view text) {
  if (text.find_first_of("\r\n") != std::string_view::npos) {
    throw item_error("it has a line break, which cannot go into a header");
  }
  if (std::ranges::any_of(
          text, [](unsigned char byte) { return (byte < ' ' && byte != '\t') || byte == '\x7F'; })) {
    throw item_error("it has a control character, which cannot go into a header");
  }
}

}  // namespace

header_line_template::header_line_template(std::string_view line, template_set& templates)
    : text_(templates.parse(line)) {
  // The line may hold a credential, so the message does not show it.
  if (line.find_first_of("\r\n") != std::string_view::npos) {
    throw fatal_error(exit_code::bad_usage, "a header cannot have a line break");
  }
  bool is_quoted = false;
  bool is_after_equals = false;
  while (places_.size() < text_.placeholders().size()) {
    bool is_escaped = false;
    for (const char byte : text_.texts()[places_.size()]) {
      if (byte == '"' && !is_escaped) is_quoted = !is_quoted;
      is_escaped = is_quoted && byte == '\\' && !is_escaped;
      if (!is_quoted && is_one_of(byte, "=;")) is_after_equals = byte == '=';
    }
    const place unquoted = is_after_equals ? place::parameter : place::plain;
    // Servers split cookies at a semicolon even inside quotes.
    const bool is_cookie = ascii_lowercase(line).starts_with("cookie:");
    places_.push_back(is_quoted && !is_cookie ? place::quoted : unquoted);
  }
}

std::string header_line_template::expand(const item& input) const {
  return text_.expand_with([&](std::size_t at, std::string& line) {
    const std::string text = text_.placeholders()[at].text(input);
    check_fits_in_header(text);
    if (places_[at] == place::parameter && text.find(';') != std::string::npos) {
      throw item_error("it has a semicolon, which would begin another cookie or parameter in the header");
    }
    for (const char byte : text) {
      if (places_[at] == place::quoted && is_one_of(byte, "\"\\")) line += '\\';
      line += byte;
    }
  });
}

}  // namespace cli
