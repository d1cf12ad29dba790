#include "input/foreign_placeholders.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

struct foreign_placeholder {
  std::string_view spelling;
  std::string_view name;
};

bool is_field_name(std::string_view name) { return !name.empty() && has_only_letters_and(name, "_-. "); }

// The template with * for each placeholder. A field in doubled braces is left in, to be found as foreign.
std::string outline_of(const text_template& text) {
  return text.expand_with([&](std::size_t at, std::string& result) {
    const placeholder& slot = text.placeholders()[at];
    const bool is_doubled = slot.takes == placeholder::part::field &&
                            result.ends_with(slot.spelling.front()) &&
                            text.texts()[at + 1].starts_with(slot.spelling.back());
    result += is_doubled ? slot.spelling : "*";
  });
}

// The name in braces that `text` begins with: {id}, {{id}}, {{ .id }} or {$.id}.
std::optional<foreign_placeholder> name_in_braces(std::string_view text, std::string_view braces) {
  const std::size_t depth = text.size() > 1 && text[1] == braces.front() ? 2 : 1;
  const std::size_t end = text.find(std::string(depth, braces.back()), depth);
  if (end == std::string_view::npos) return std::nullopt;
  std::string_view name = trimmed(text.substr(depth, end - depth));
  name.remove_prefix(std::min(name.find_first_not_of("$.+"), name.size()));
  if (!is_field_name(name)) return std::nullopt;
  return foreign_placeholder{text.substr(0, end + depth), name};
}

std::optional<foreign_placeholder> find_in_braces(std::string_view text, std::string_view braces) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != braces.front()) continue;
    if (const auto found = name_in_braces(text.substr(at), braces)) return found;
  }
  return std::nullopt;
}

// Braces that are nested, or follow a word, are the query's own syntax: {user{name}}, fields=posts{id}.
std::optional<foreign_placeholder> find_in_query(std::string_view query, std::string_view braces) {
  int depth = 0;
  for (std::size_t at = 1; at < query.size(); ++at) {
    if (query[at] == braces.front()) {
      const char before = query[at - 1];
      const bool is_value = depth == 0 && !is_ascii_alphanumeric(before) && before != ')';
      const auto found = is_value || before == '"' ? name_in_braces(query.substr(at), braces) : std::nullopt;
      if (found) return found;
      ++depth;
    }
    if (query[at] == braces.back()) --depth;
  }
  return std::nullopt;
}

// A whole segment such as :id, <id> or %s.
std::optional<foreign_placeholder> find_in_segments(std::string_view path) {
  for (std::size_t at = path.find('/'); at != std::string_view::npos; at = path.find('/', at + 1)) {
    const std::string_view segment = path.substr(at + 1, path.find('/', at + 1) - at - 1);
    if (segment == "%s") return foreign_placeholder{segment, "1"};
    const bool is_angled = segment.starts_with('<') && segment.ends_with('>');
    if (!is_angled && !segment.starts_with(':')) continue;
    const std::string_view name = segment.substr(1, segment.size() - (is_angled ? 2 : 1));
    if (is_field_name(name) && !is_ascii_digit(name.front())) return foreign_placeholder{segment, name};
  }
  return std::nullopt;
}

[[noreturn]] void refuse_foreign(const foreign_placeholder& found, std::string_view braces,
                                 std::string_view place, std::string_view as_text) {
  const std::string_view name = std::ranges::all_of(found.name, is_ascii_digit) ? "name" : found.name;
  throw fatal_error(
      exit_code::bad_usage,
      fmt::format("{} in {} is not a placeholder; write {}.{}{} for a column or field, or {} for "
                  "the whole item. If it is meant as text, {}",
                  found.spelling, place, braces.front(), name, braces.back(), braces, as_text));
}

}  // namespace

void refuse_foreign_placeholders_in_url(const text_template& url, std::string_view braces) {
  const std::string outline = outline_of(url);
  const std::string_view path = std::string_view{outline}.substr(0, outline.find('?'));
  std::optional<foreign_placeholder> found = find_in_braces(path, braces);
  if (!found) found = find_in_segments(path);
  if (!found && path.find("graphql") == std::string_view::npos) {
    found = find_in_query(std::string_view{outline}.substr(path.size()), braces);
  }
  if (found) refuse_foreign(*found, braces, "the URL", "write " + percent_encoded(found->spelling));
}

void refuse_foreign_placeholders_in_path(const text_template& path, std::string_view braces) {
  const std::string outline = outline_of(path);
  if (const auto found = find_in_braces(outline, braces)) {
    refuse_foreign(*found, braces, "the output path", "choose other --braces");
  }
}

}  // namespace cli
