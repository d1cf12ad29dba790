#include "select/selection.hpp"

#include <cstddef>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/json_path.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::string_view header_prefix = "header:";

bool is_source(std::string_view text) { return text.starts_with('.') || text.starts_with(header_prefix); }

[[noreturn]] void refuse_selection(std::string_view text) {
  throw fatal_error(
      exit_code::bad_usage,
      fmt::format(
          "each --select takes one value, such as .user.name, who=.user.name or etag=header:ETag, not '{}'",
          text));
}

}  // namespace

selection selection::parse(std::string_view text) {
  const std::size_t equals = is_source(text) ? std::string_view::npos : text.find('=');
  const bool has_name = equals != std::string_view::npos;
  const std::string name{has_name ? trimmed(text.substr(0, equals)) : ""};
  const std::string_view rest = has_name ? trimmed(text.substr(equals + 1)) : text;
  const bool is_list =
      rest.find(",.") != std::string_view::npos || rest.find(", .") != std::string_view::npos;
  if (!is_source(rest) || is_list || (has_name && name.empty()) || !is_utf8(text)) refuse_selection(text);

  if (rest.starts_with(header_prefix)) {
    const std::string header{trimmed(rest.substr(header_prefix.size()))};
    if (header.empty() || !has_only_letters_and(header, "-_.")) refuse_selection(text);
    return {has_name ? name : header, source::header, header};
  }
  const json_path path = json_path::from_flag("--select", rest);
  const std::string last_part = path.last_part().empty() ? "output" : path.last_part();
  return {has_name ? name : last_part, source::json_path, path.text()};
}

}  // namespace cli
