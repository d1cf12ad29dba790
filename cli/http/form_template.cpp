#include "http/form_template.hpp"

#include <filesystem>
#include <string>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "http/source_file.hpp"
#include "http/syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

/// The name of the attribute that `text` begins with, such as `type` in `; type=text/csv`, or nothing.
std::string_view leading_attribute(std::string_view text) {
  if (!text.starts_with(';')) return {};
  for (const std::string_view known : {"type=", "filename=", "headers=", "encoder="}) {
    if (starts_with_in_any_case(trimmed(text.substr(1)), known)) return known.substr(0, known.size() - 1);
  }
  return {};
}

std::optional<std::string> take_quoted_word(std::string_view& rest) {
  if (!rest.starts_with('"')) return std::nullopt;
  std::string word;
  std::size_t at = 1;
  for (; at < rest.size() && rest[at] != '"'; ++at) {
    if (rest[at] == '\\' && at + 1 < rest.size() && is_one_of(rest[at + 1], "\"\\")) ++at;
    word += rest[at];
  }
  if (at == rest.size()) return std::nullopt;
  const std::string_view after = rest.substr(at + 1);
  if (!after.empty() && leading_attribute(after).empty()) return std::nullopt;
  rest = after;
  return word;
}

/// Takes all up to the next attribute.
std::string take_word(std::string_view& rest) {
  if (auto quoted = take_quoted_word(rest)) return *quoted;
  std::size_t end = rest.find(';');
  while (end != std::string_view::npos && leading_attribute(rest.substr(end)).empty()) {
    end = rest.find(';', end + 1);
  }
  std::string word{rest.substr(0, end)};
  rest.remove_prefix(word.size());
  return word;
}

}  // namespace

form_template::parsed_argument form_template::parse_argument(std::string_view argument) {
  const std::size_t equals = argument.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw fatal_error(exit_code::bad_usage, "-F takes name=value, name=@file or name=<file");
  }
  parsed_argument parts{.name = std::string{argument.substr(0, equals)}};
  std::string_view rest = argument.substr(equals + 1);
  parts.is_attachment = rest.starts_with('@');
  parts.is_from_file = parts.is_attachment || rest.starts_with('<');
  if (parts.is_from_file) rest.remove_prefix(1);
  parts.value = take_word(rest);
  while (!rest.empty()) {
    const std::string_view attribute = leading_attribute(rest);
    if (attribute != "type" && attribute != "filename") {
      throw fatal_error(exit_code::bad_usage,
                        fmt::format("-F knows ;type= and ;filename=, but not ;{}=", attribute));
    }
    rest.remove_prefix(rest.find('=') + 1);
    (attribute == "type" ? parts.type : parts.filename) = take_word(rest);
  }
  return parts;
}

form_template::form_template(std::string_view argument, template_set& templates)
    : form_template(parse_argument(argument), templates) {}

form_template::form_template(const parsed_argument& parts, template_set& templates)
    : name_(templates.parse(parts.name)), is_attachment_(parts.is_attachment) {
  if (parts.is_from_file) {
    path_ = parse_source_path("-F", parts.value, templates);
  } else {
    text_.emplace(parts.value, body_kind_of(parts.type.value_or("")), templates);
  }
  if (parts.filename) filename_ = templates.parse(*parts.filename);
  if (parts.type) type_.emplace(*parts.type, templates);
}

form_part form_template::expand(const item& input) const {
  form_part part{name_.expand(input), path_ ? path_->expand(input) : text_->expand(input), path_.has_value()};
  if (filename_) {
    part.filename = filename_->expand(input);
  } else if (is_attachment_) {
    part.filename = std::filesystem::path{part.value}.filename();
  }
  if (type_) part.type = type_->expand(input);
  return part;
}

}  // namespace cli
