#include "input/body_template.hpp"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "exit_code.hpp"
#include "input/text.hpp"
#include "input/xml_escaping.hpp"

namespace cli {
namespace {

std::string as_it_is(const placeholder& slot, const item& input) { return slot.text(input); }

std::string as_form_value(const placeholder& slot, const item& input) {
  return percent_encoded(slot.text(input));
}

std::string within_json_string(const placeholder& slot, const item& input) {
  const std::string quoted = json_string(slot.text(input));
  return quoted.substr(1, quoted.size() - 2);
}

bool is_json_number_or_word(std::string_view text) {
  const auto can_be_in_one = [](char byte) { return is_ascii_alphanumeric(byte) || is_one_of(byte, "+-."); };
  return std::ranges::all_of(text, can_be_in_one) && nlohmann::json::accept(text);
}

std::string as_json_value(const placeholder& slot, const item& input) {
  const auto [text, type] = slot.value(input);
  const bool is_json =
      type == value_type::unknown ? is_json_number_or_word(text) : type != value_type::string;
  return is_json ? text : json_string(text);
}

// For a quoted string in a query, such as GraphQL, which is itself a JSON string.
std::string within_nested_string(const placeholder& slot, const item& input) {
  const std::string quoted = json_string(within_json_string(slot, input));
  return quoted.substr(1, quoted.size() - 2);
}

// `{}` from JSON input is that JSON value again. Anything else is taken to be a finished body.
std::string as_whole_json_body(const placeholder& slot, const item& input) {
  const bool is_json = slot.takes == placeholder::part::whole && input.type != value_type::unknown;
  return is_json ? as_json_value(slot, input) : slot.text(input);
}

std::string if_plain(const placeholder& slot, const item& input) {
  std::string text = slot.text(input);
  if (has_only_letters_and(text, " -_./:@+")) return text;
  throw item_error(slot.spelling +
                   " has punctuation that weir cannot escape for this Content-Type; "
                   "make a single placeholder the whole body");
}

// Follows a JSON template's quotes, to tell where each placeholder stands.
struct json_position {
  void advance(char byte) {
    if (byte == '"' && !is_escaped) {
      is_in_string = !is_in_string;
      is_in_nested_string = false;
      if (is_in_string) key = std::exchange(string, {});
    } else if (is_in_string) {
      string += byte;
      if (byte == '"' && key == "query") is_in_nested_string = !is_in_nested_string;
    }
    is_escaped = is_in_string && byte == '\\' && !is_escaped;
  }

  bool is_in_string = false;
  bool is_in_nested_string = false;
  bool is_escaped = false;
  std::string string;  // The text so far of the latest string.
  std::string key;     // The string before that one.
};

}  // namespace

body_kind body_kind_of(std::string_view content_type) {
  const std::string type = ascii_lowercase(trimmed(content_type.substr(0, content_type.find(';'))));
  if (type == "application/x-www-form-urlencoded") return body_kind::form;
  // Such as application/merge-patch+json, application/x-ndjson and application/x-amz-json-1.1.
  if (type.find("json") != std::string::npos) return body_kind::json;
  if (type.ends_with("/xml") || type.ends_with("+xml") || type == "text/html") return body_kind::xml;
  const bool is_plain =
      type.empty() || type == "text/plain" || type == "text/markdown" || type == "application/octet-stream";
  return is_plain ? body_kind::other : body_kind::unknown;
}

body_template::body_template(std::string_view text, body_kind kind, template_set& templates)
    : text_(templates.parse(text)) {
  const std::size_t count = text_.placeholders().size();
  if (text_.is_single_placeholder()) {
    escapers_.emplace_back(kind == body_kind::json ? as_whole_json_body : as_it_is);
    return;
  }
  switch (kind) {
    case body_kind::json: choose_json_escapers(); break;
    case body_kind::xml: choose_xml_escapers(); break;
    case body_kind::form: escapers_.assign(count, as_form_value); break;
    case body_kind::other: escapers_.assign(count, as_it_is); break;
    case body_kind::unknown: escapers_.assign(count, if_plain); break;
  }
}

void body_template::choose_json_escapers() {
  json_position position;
  for (const placeholder& slot : text_.placeholders()) {
    for (const char byte : text_.texts()[escapers_.size()]) position.advance(byte);
    if (position.is_escaped) {
      throw fatal_error(exit_code::bad_usage, "in the JSON body, the backslash before " + slot.spelling +
                                                  " would escape the item's first character; double it");
    }
    if (position.is_in_nested_string) {
      escapers_.emplace_back(within_nested_string);
    } else {
      escapers_.emplace_back(position.is_in_string ? within_json_string : as_json_value);
    }
  }
}

void body_template::choose_xml_escapers() {
  std::string start;
  while (escapers_.size() < text_.placeholders().size()) {
    start += text_.texts()[escapers_.size()];
    escapers_.emplace_back([place = xml_place_after(start)](const placeholder& slot, const item& input) {
      return xml_escaped(slot.text(input), place);
    });
    start += 'x';  // Stands for the value.
  }
}

std::string body_template::expand(const item& input) const {
  return text_.expand_with(
      [&](std::size_t at, std::string& result) { result += escapers_[at](text_.placeholders()[at], input); });
}

}  // namespace cli
