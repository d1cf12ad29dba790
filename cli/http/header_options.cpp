#include "http/header_options.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "http/source_file.hpp"
#include "http/syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::string_view header_spellings =
    "'Name: value', 'Name:' to remove one, or 'Name;' for an empty one";

// libcurl would drop any other line in silence.
bool is_header_line(std::string_view line) {
  const std::string_view name = header_name(line);
  const std::string_view rest = line.substr(name.size());
  return is_http_token(name) && (rest.starts_with(':') || rest == ";");
}

}  // namespace

std::vector<std::string> parse_header_lines(std::string_view text, std::string_view source) {
  std::vector<std::string> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view raw = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(raw.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    const std::string_view line = trimmed(raw);
    if (line.empty() || line.starts_with('#')) continue;
    if (!is_header_line(line)) {
      throw fatal_error(exit_code::bad_usage, fmt::format("line {} of {} is not a header: write {}", number,
                                                          source, header_spellings));
    }
    lines.emplace_back(line);
  }
  return lines;
}

header_options::header_options(const std::vector<std::string>& arguments, template_set& templates) {
  for (const std::string& argument : arguments) {
    if (argument.starts_with('@')) {
      read_file(argument.substr(1));
      continue;
    }
    const std::string_view line = trimmed(argument);
    typed_.push_back({header_line_template{line, templates}, !header_value(line).empty()});
    if (!is_header_line(line) || templates.parse(header_name(line)).has_placeholder()) {
      throw fatal_error(exit_code::bad_usage,
                        fmt::format("-H takes {}, with placeholders only in the value", header_spellings));
    }
    note_content_type(line);
  }
}

void header_options::read_file(const std::string& path) {
  for (std::string& line : parse_header_lines(read_option_file("-H", path), path)) {
    note_content_type(line);
    saved_.push_back(std::move(line));
  }
}

void header_options::note_content_type(std::string_view line) {
  if (is_header(line, "Content-Type")) content_type_ = header_value(line);
}

std::vector<std::string> header_options::expand(const item& input) const {
  std::vector<std::string> lines;
  lines.reserve(typed_.size());
  for (const typed_header& each : typed_) {
    std::string& line = lines.emplace_back(each.line.expand(input));
    // An empty field gives an empty header, and does not remove one.
    if (each.has_value && header_value(line).empty()) line = std::string{header_name(line)} + ';';
  }
  return lines;
}

}  // namespace cli
