#include "http/page_signs.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "http/syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::array next_link_fields{
    ".@odata.nextLink", ".nextLink",          ".nextRecordsUrl", ".next",       ".next_page",
    ".next_page_url",   ".next_page_uri",     ".next_url",       ".links.next", ".links.next.href",
    "._links.next",     "._links.next.href",  ".paging.next",    ".info.next",  ".pagination.next",
    ".meta.next",       ".meta.next_page_url"};

constexpr std::array next_token_fields{
    ".nextPageToken",   ".next_page_token",   ".NextToken",
    ".nextToken",       ".next_cursor",       ".nextCursor",
    ".meta.next_token", ".paging.next.after", ".response_metadata.next_cursor"};

constexpr std::array has_more_fields{".has_more",      ".hasMore",
                                     ".meta.has_more", ".pagination.has_more",
                                     ".hasNextPage",   ".pageInfo.hasNextPage"};

/// The same fields hold a token or a number in some APIs.
bool looks_like_link(std::string_view text) noexcept {
  return starts_with_in_any_case(text, "http://") || starts_with_in_any_case(text, "https://") ||
         text.starts_with('/') || text.starts_with('?');
}

/// Removes and returns what precedes the first of `separators` that is not in quotes, and leaves that there.
std::string_view take_unquoted(std::string_view& text, std::string_view separators) noexcept {
  std::size_t end = 0;
  for (bool is_quoted = false; end < text.size() && (is_quoted || !is_one_of(text[end], separators)); ++end) {
    if (text[end] == '"') is_quoted = !is_quoted;
    if (is_quoted && text[end] == '\\' && end + 1 < text.size()) ++end;
  }
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(end);
  return taken;
}

/// Whether parameters such as `; title="a"; rel="prev next"` name the relation.
bool has_relation(std::string_view parameters, std::string_view relation) noexcept {
  while (!parameters.empty()) {
    std::string_view value = take_unquoted(parameters, ";");
    take_until(parameters, ";");
    if (!is_same_word(trimmed(take_until(value, "=")), "rel")) continue;
    while (!value.empty()) {
      if (is_same_word(take_until(value, " \t\"'"), relation)) return true;
    }
  }
  return false;
}

/// From the `Link` headers, as RFC 8288 has them.
std::optional<std::string_view> link_to(std::string_view relation, const reply& got) {
  for (auto [name, links] : got.headers()) {
    while (is_same_word(name, "Link") && !links.empty()) {
      take_until(links, "<");
      const std::string_view target = take_until(links, ">");
      if (has_relation(take_unquoted(links, ","), relation)) return trimmed(target);
    }
  }
  return std::nullopt;
}

}  // namespace

json_path parent_of(const json_path& path) {
  return json_path{path.text().substr(0, std::max<std::size_t>(path.text().rfind('.'), 1))};
}

std::optional<std::string> page_signs::next_link() const {
  if (const auto link = link_to("next", got_); link && !link->empty()) return std::string{*link};
  if (!body_ || body_->kind() != json_kind::object) return std::nullopt;
  for (const char* field : next_link_fields) {
    const std::optional<json_value> found = json_path{field}.find(*body_);
    if (found && found->kind() == json_kind::string && looks_like_link(found->text())) return found->text();
  }
  return std::nullopt;
}

std::optional<std::string> page_signs::token_field() const {
  if (!body_ || body_->kind() != json_kind::object) return std::nullopt;
  for (const char* field : next_token_fields) {
    const std::optional<json_value> found = json_path{field}.find(*body_);
    if (found && found->kind() == json_kind::string && found->is_set()) return field;
  }
  return std::nullopt;
}

std::optional<bool> page_signs::has_more() const {
  if (!body_) return std::nullopt;
  // It stands beside the records or the cursor. A record's own field of that name says nothing of the page.
  std::vector<json_path> places;
  if (flags_.each) places.push_back(parent_of(*flags_.each));
  if (flags_.cursor && flags_.cursor->text().find("-1") == std::string::npos) {
    places.push_back(parent_of(*flags_.cursor));
  }
  places.emplace_back(".");
  for (const json_path& place : places) {
    const std::optional<json_value> holder = place.find(*body_);
    if (!holder || holder->kind() != json_kind::object) continue;
    for (const char* field : has_more_fields) {
      const std::optional<json_value> found = json_path{field}.find(*holder);
      if (found && found->kind() == json_kind::boolean) return found->is_set();
    }
  }
  return std::nullopt;
}

bool page_signs::has_empty_next() const {
  if (link_to("next", got_)) return false;
  if (link_to("prev", got_)) return true;
  const std::optional<json_value> next = body_ ? json_path{".next"}.find(*body_) : std::nullopt;
  return next && next->kind() == json_kind::null;
}

}  // namespace cli
