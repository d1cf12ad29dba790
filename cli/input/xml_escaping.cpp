#include "input/xml_escaping.hpp"

#include <array>
#include <cstddef>
#include <utility>

#include <fmt/core.h>

#include "input/item.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::string_view cdata_start = "<![CDATA[";
constexpr std::string_view cdata_end = "]]>";

// What ends the markup that `text` begins with. Empty for an element's tag.
std::string_view end_of_markup(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kinds{
      {{cdata_start, cdata_end}, {"<!--", "-->"}, {"<?", "?>"}, {"<!", ">"}}};
  for (const auto& [start, end] : kinds) {
    if (text.starts_with(start)) return end;
  }
  return {};
}

std::string with_references(std::string_view value, bool is_attribute) {
  std::string escaped;
  for (const char byte : value) {
    switch (byte) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      // HTML 4 has no &apos;. A parser turns CR into LF, and in an attribute a line break or tab into a
      // space.
      default:
        if (is_one_of(byte, is_attribute ? "'\r\n\t" : "'\r")) {
          escaped += fmt::format("&#{};", static_cast<int>(byte));
        } else {
          escaped += byte;
        }
    }
  }
  return escaped;
}

}  // namespace

xml_place xml_place_after(std::string_view start) {
  for (std::size_t at = start.find('<'); at != std::string_view::npos; at = start.find('<', at)) {
    if (const std::string_view end = end_of_markup(start.substr(at)); !end.empty()) {
      at = start.find(end, at + 2);
      if (at == std::string_view::npos) return end == cdata_end ? xml_place::cdata : xml_place::other_markup;
      continue;
    }
    for (;; ++at) {
      at = start.find_first_of("\"'>", at);
      if (at == std::string_view::npos) return xml_place::name;
      if (start[at] == '>') break;
      at = start.find(start[at], at + 1);
      if (at == std::string_view::npos) return xml_place::attribute;
    }
  }
  return xml_place::text;
}

std::string xml_escaped(std::string_view value, xml_place place) {
  if (!is_utf8(value)) throw item_error("it is not UTF-8, which XML needs");
  for (const char byte : value) {
    if (is_ascii_control(byte) && !is_one_of(byte, "\t\n\r\x7F")) {
      throw item_error("it has a control character, which XML cannot hold");
    }
  }
  switch (place) {
    case xml_place::text:
    case xml_place::attribute: return with_references(value, place == xml_place::attribute);
    case xml_place::cdata:
      if (value.find_first_of("]>\r") == std::string_view::npos) break;
      return fmt::format("{}{}{}", cdata_end, with_references(value, false), cdata_start);
    case xml_place::name:
      if (value.empty() || !has_only_letters_and(value, "-_.:")) {
        throw item_error("it cannot be a name in an XML tag");
      }
      break;
    case xml_place::other_markup:
      if (!has_only_letters_and(value, "-_.:/@ ") || value.find("--") != std::string_view::npos ||
          value.ends_with('-')) {
        throw item_error("it has punctuation, which an XML comment or declaration cannot escape");
      }
      break;
  }
  return std::string{value};
}

}  // namespace cli
