#include "http/syntax.hpp"

#include <algorithm>
#include <cctype>

#include "input/text.hpp"

namespace cli {

bool starts_with_in_any_case(std::string_view text, std::string_view prefix) noexcept {
  return std::ranges::equal(text.substr(0, prefix.size()), prefix, [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  });
}

bool ends_with_in_any_case(std::string_view text, std::string_view suffix) noexcept {
  return text.size() >= suffix.size() &&
         starts_with_in_any_case(text.substr(text.size() - suffix.size()), suffix);
}

std::string_view take_until(std::string_view& text, std::string_view separators) noexcept {
  // `find_first_of` makes a call for each byte of the text.
  const std::size_t end = separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

bool is_http_token(std::string_view text) noexcept {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return is_ascii_alphanumeric(c) || is_one_of(c, "!#$%&'*+-.^_`|~");
  });
}

std::string_view header_name(std::string_view line) noexcept {
  return line.substr(0, line.find_first_of(":;"));
}

std::string_view header_value(std::string_view line) noexcept {
  return trimmed(line.substr(std::min(header_name(line).size() + 1, line.size())));
}

bool is_header(std::string_view line, std::string_view name) noexcept {
  return header_name(line).size() == name.size() && starts_with_in_any_case(line, name);
}

std::size_t start_of_authority(std::string_view url) noexcept {
  const std::size_t colon = url.find_first_of(":/?#");
  return colon != std::string_view::npos && url.substr(colon).starts_with("://") ? colon + 3 : 0;
}

std::string_view path_of_url(std::string_view url) noexcept {
  const std::string_view before_query = url.substr(0, url.find_first_of("?#"));
  return before_query.substr(std::min(before_query.find('/', start_of_authority(url)), before_query.size()));
}

}  // namespace cli
