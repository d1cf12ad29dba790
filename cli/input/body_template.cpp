#include "input/body_template.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "exit_code.hpp"
#include "input/text.hpp"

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

}  // namespace

body_kind body_kind_of(std::string_view content_type) {
  const std::string type = ascii_lowercase(trimmed(content_type.substr(0, content_type.find(';'))));
  if (type == "application/x-www-form-urlencoded") return body_kind::form;
  // Such as application/merge-patch+json, application/x-ndjson and application/x-amz-json-1.1.
  return type.find("json") != std::string::npos ? body_kind::json : body_kind::other;
}

body_template::body_template(std::string_view text, body_kind kind, template_set& templates)
    : text_(templates.parse(text)) {
  if (text_.is_single_placeholder()) kind = body_kind::other;
  if (kind == body_kind::json) {
    choose_json_escapers();
  } else {
    escapers_.assign(text_.placeholders().size(), kind == body_kind::form ? as_form_value : as_it_is);
  }
}

void body_template::choose_json_escapers() {
  bool is_in_string = false;
  for (const placeholder& slot : text_.placeholders()) {
    bool is_escaped = false;
    for (const char byte : text_.texts()[escapers_.size()]) {
      if (byte == '"' && !is_escaped) is_in_string = !is_in_string;
      is_escaped = is_in_string && byte == '\\' && !is_escaped;
    }
    if (is_escaped) {
      throw fatal_error(exit_code::bad_usage, "in the JSON body, the backslash before " + slot.spelling +
                                                  " would escape the item's first character; double it");
    }
    escapers_.push_back(is_in_string ? within_json_string : as_json_value);
  }
}

std::string body_template::expand(const item& input) const {
  return text_.expand_with(
      [&](std::size_t at, std::string& result) { result += escapers_[at](text_.placeholders()[at], input); });
}

}  // namespace cli
