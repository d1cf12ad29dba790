#include "http/body.hpp"

#include <algorithm>
#include <cstddef>

#include "http/fields.hpp"

namespace weir::http::impl {
namespace {

/// Where the string that opens at `at` closes, or the end of the text.
std::size_t closing_quote(std::string_view text, std::size_t at) noexcept {
  ++at;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2U : 1U;
  return std::min(at, text.size());
}

void collect(const std::vector<header>& members, std::string_view path,
             std::vector<std::string_view>& found) {
  const std::string_view key = path.substr(0, path.find('.'));
  path.remove_prefix(std::min(key.size() + 1, path.size()));
  for (const header& member : members) {
    if (key != "*" && key != member.name) continue;
    if (path.empty()) {
      found.push_back(unquoted(member.value));
    } else {
      collect(members_of(member.value), path, found);
    }
  }
}

}  // namespace

std::vector<header> members_of(std::string_view json) {
  std::vector<header> members;
  if (!json.starts_with('{') && !json.starts_with('[')) return members;
  std::string_view name;
  std::size_t start = 1;
  const auto take_until = [&](std::size_t end) {
    const std::string_view taken = trimmed(json.substr(start, end - start));
    start = end + 1;
    return taken;
  };
  std::size_t depth = 1;
  for (std::size_t at = 1; at < json.size() && depth > 0; ++at) {
    const char byte = json[at];
    if (byte == '"') at = closing_quote(json, at);
    if (byte == '{' || byte == '[') ++depth;
    if (byte == '}' || byte == ']') --depth;
    if (depth == 1 && byte == ':') name = unquoted(take_until(at));
    if (depth == 0 || (depth == 1 && byte == ',')) members.push_back({name, take_until(at)});
  }
  if (depth > 0) members.push_back({name, take_until(json.size())});
  return members;
}

body_fields::body_fields(std::string_view body, bool may_be_wrapped)
    : text_(trimmed(body.substr(0, most_body_bytes))) {
  if (text_.starts_with('{')) top_level_ = members_of(text_);
  if (text_.starts_with('[') && may_be_wrapped) top_level_ = members_of(members_of(text_).front().value);
}

std::vector<std::string_view> body_fields::all_at(std::string_view path) const {
  std::vector<std::string_view> found;
  collect(top_level_, path, found);
  return found;
}

std::string_view body_fields::at(std::string_view path) const {
  const std::vector<std::string_view> found = all_at(path);
  return found.empty() ? std::string_view{} : found.front();
}

std::string_view body_fields::xml_error_code() const noexcept {
  constexpr std::string_view tag = "<Code>";
  const std::size_t at =
      text_.starts_with('<') ? text_.find(tag, text_.find("<Error")) : std::string_view::npos;
  if (at == std::string_view::npos) return {};
  const std::string_view rest = text_.substr(at + tag.size());
  return rest.substr(0, rest.find('<'));
}

}  // namespace weir::http::impl
