#include "http/xml_message.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "http/syntax.hpp"

namespace cli {
namespace {

constexpr std::string_view xml_spaces = " \t\r\n";

bool is_message_element(std::string_view name) {
  constexpr std::array endings{"code",        "message", "faultstring", "text",  "reason",
                               "description", "error",   "title",       "detail"};
  return std::ranges::any_of(endings,
                             [&](const char* ending) { return ends_with_in_any_case(name, ending); });
}

std::string with_entities_replaced(std::string_view text) {
  using entity = std::pair<std::string_view, char>;
  constexpr std::array entities{entity{"&amp;", '&'},  entity{"&lt;", '<'},    entity{"&gt;", '>'},
                                entity{"&quot;", '"'}, entity{"&apos;", '\''}, entity{"&#34;", '"'},
                                entity{"&#39;", '\''}};
  std::string plain;
  while (!text.empty()) {
    const auto* found =
        std::ranges::find_if(entities, [&](const entity& each) { return text.starts_with(each.first); });
    plain += found == entities.end() ? text.front() : found->second;
    text.remove_prefix(found == entities.end() ? 1 : found->first.size());
  }
  return plain;
}

/// Removes `open`, the text, and `close` from the start of `rest`, and returns the text.
std::string_view take_between(std::string_view& rest, std::string_view open, std::string_view close) {
  rest.remove_prefix(open.size());
  const std::string_view text = rest.substr(0, rest.find(close));
  rest.remove_prefix(std::min(text.size() + close.size(), rest.size()));
  return text;
}

}  // namespace

std::string xml_message(std::string_view document) {
  std::string message;
  std::string all_text;
  std::string_view element;
  const auto add = [&](std::string_view text) {
    const std::size_t start = text.find_first_not_of(xml_spaces);
    if (start == std::string_view::npos || element.empty()) return;
    text = text.substr(start, text.find_last_not_of(xml_spaces) + 1 - start);
    all_text.append(all_text.empty() ? "" : " ").append(text);
    if (is_message_element(element)) message.append(message.empty() ? "" : ": ").append(text);
  };
  while (!document.empty()) {
    if (document.starts_with("<![CDATA[")) {
      add(take_between(document, "<![CDATA[", "]]>"));
    } else if (document.starts_with("<!--")) {
      take_between(document, "<!--", "-->");
    } else if (document.starts_with('<')) {
      const std::string_view tag = take_between(document, "<", ">");
      element = tag.substr(0, tag.find_first_of(xml_spaces));
    } else {
      const std::string_view text = document.substr(0, document.find('<'));
      document.remove_prefix(text.size());
      add(with_entities_replaced(text));
    }
  }
  return message.empty() ? all_text : message;
}

}  // namespace cli
