#include "input/json_path.hpp"

#include <charconv>
#include <cstdint>
#include <system_error>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/item.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

bool ends_step(std::string_view rest) { return rest.empty() || rest.front() == '.' || rest.front() == '['; }

// Takes `.3`, `[3]` or `.[3]`.
std::optional<std::int64_t> take_index(std::string_view& path) {
  std::string_view rest = path.substr(path.starts_with('.') ? 1 : 0);
  const bool has_brackets = rest.starts_with('[');
  if (has_brackets) rest.remove_prefix(1);
  if (rest.empty()) return std::nullopt;
  std::int64_t index = 0;
  const auto [end, error] = std::from_chars(&rest.front(), &rest.back() + 1, index);
  rest.remove_prefix(static_cast<std::size_t>(end - &rest.front()));
  if (error != std::errc{} || has_brackets != rest.starts_with(']')) return std::nullopt;
  if (has_brackets) rest.remove_prefix(1);
  if (!ends_step(rest)) return std::nullopt;
  path = rest;
  return index;
}

std::optional<json_value> element_at(json_value array, std::int64_t index) {
  if (index < 0) {
    for (json_value::children counted{array}; counted.next();) ++index;
    if (index < 0) return std::nullopt;
  }
  json_value::children elements{array};
  std::optional<json_value> element = elements.next();
  for (; element && index > 0; --index) element = elements.next();
  return element;
}

// What is left of the path after this key, if that is its next step.
std::optional<std::string_view> after_key(std::string_view path, json_value key) {
  std::string_view name = key.source().substr(1, key.source().size() - 2);
  std::string decoded;
  if (name.find('\\') != std::string_view::npos) name = decoded = key.text();
  if (!path.starts_with('.') || !path.substr(1).starts_with(name)) return std::nullopt;
  path.remove_prefix(1 + name.size());
  return ends_step(path) ? std::optional{path} : std::nullopt;
}

void follow_path(std::string_view path, json_value value, json_path::matches& found) {
  if (path.empty()) {
    found = {value, found.count + 1};
  } else if (value.kind() == json_kind::array) {
    const std::optional<std::int64_t> index = take_index(path);
    if (const auto element = index ? element_at(value, *index) : std::nullopt) {
      follow_path(path, *element, found);
    }
  } else {
    json_value::children members{value};
    while (const std::optional<json_value> member = members.next()) {
      if (const auto rest = after_key(path, members.key())) follow_path(*rest, *member, found);
    }
  }
}

// `root` with `json` in place of `part`, which lies within it.
std::string with_replaced(json_value root, std::string_view part, std::string_view json) {
  const auto offset = static_cast<std::size_t>(&part.front() - &root.source().front());
  return std::string{root.source()}.replace(offset, part.size(), json);
}

}  // namespace

json_path json_path::from_flag(std::string_view flag, std::string_view text) {
  const bool is_query =
      text.find("[]") != std::string_view::npos || text.find_first_of("|\"") != std::string_view::npos;
  if (!text.starts_with('.') || is_query || !is_utf8(text)) {
    throw fatal_error(exit_code::bad_usage,
                      fmt::format("{} takes a path such as .user.name or .tags.0, not '{}'", flag, text));
  }
  return json_path{std::string{text}};
}

std::string json_path::last_part() const {
  const std::size_t in_key = text_.find_last_not_of("0123456789-.[]");
  return text_.substr(in_key == std::string::npos ? 1 : text_.rfind('.', in_key) + 1);
}

json_path::matches json_path::find_all(json_value root) const {
  matches found;
  follow_path(text_ == "." ? std::string_view{} : text_, root, found);
  return found;
}

std::string json_path::set(json_value root, std::string_view json) const {
  if (const std::optional<json_value> old = find(root)) return with_replaced(root, old->source(), json);

  const std::size_t dot = text_.rfind('.');
  const json_path parent_path{dot == 0 ? "." : text_.substr(0, dot)};
  const std::string member = fmt::format("{}:{}", json_string(text_.substr(dot + 1)), json);
  const std::optional<json_value> parent = parent_path.find(root);
  if (!parent || parent->kind() == json_kind::null) return parent_path.set(root, '{' + member + '}');
  if (parent->kind() != json_kind::object) {
    throw item_error(fmt::format("{} cannot be set, since {} is not an object", text_, parent_path.text_));
  }
  const std::string_view closing = parent->source().substr(parent->source().size() - 1);
  return with_replaced(root, closing, (parent->is_set() ? "," : "") + member + '}');
}

}  // namespace cli
