#include "http/syntax.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "http/curl_handles.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

std::string origin_of(const char* url) {
  const url_handle parsed{allocated(curl_url())};
  if (curl_url_set(parsed.get(), CURLUPART_URL, url, 0) != CURLUE_OK) return {};
  std::string origin;
  for (const CURLUPart part : {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT}) {
    char* text = nullptr;
    if (curl_url_get(parsed.get(), part, &text, CURLU_DEFAULT_PORT) != CURLUE_OK) return {};
    origin.append(curl_string{text}.get()).append(" ");
  }
  return ascii_lowercase(origin);
}

}  // namespace

bool starts_with_in_any_case(std::string_view text, std::string_view prefix) noexcept {
  return std::ranges::equal(text.substr(0, prefix.size()), prefix, [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  });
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

bool have_same_origin(const char* one, const char* other) {
  const std::string origin = origin_of(one);
  return !origin.empty() && origin == origin_of(other);
}

}  // namespace cli
