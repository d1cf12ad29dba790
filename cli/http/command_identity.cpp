#include "http/command_identity.hpp"

#include <fmt/core.h>

#include "http/settings.hpp"
#include "http/source_file.hpp"
#include "http/syntax.hpp"

namespace cli {
namespace {

std::string without_login(std::string url) {
  const std::size_t start = start_of_authority(url);
  const std::size_t end = url.substr(0, url.find_first_of("/?#", start)).rfind('@');
  return end == std::string::npos ? url : url.erase(start, end + 1 - start);
}

/// Nothing unless the argument names a file that all items share.
std::optional<std::string> text_of_body_file(const std::string& argument, body_piece::source kind) {
  if (!argument.starts_with('@')) return std::nullopt;
  try {
    return read_body_file(argument.substr(1), kind);
  } catch (const item_error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string command_identity(const http_options& options) {
  std::string identity;
  const auto add = [&](std::string_view name, const std::optional<std::string>& value) {
    if (value) identity += fmt::format("{} {} {}\n", name, value->size(), *value);
  };
  add("method", method_of(options));
  if (options.url) add("url", without_login(*options.url));
  for (const std::string& argument : options.data) {
    add("data", argument);
    add("file", text_of_body_file(argument, body_piece::source::file_as_one_line));
  }
  add("json", options.json);
  add("file", text_of_body_file(options.json.value_or(""), body_piece::source::file));
  for (const std::string& argument : options.form) add("form", argument);
  add("upload", options.upload);
  add("output", options.output);
  const paging_options& paging = options.paging;
  if (paging.follows_links) add("paginate", "");
  add("cursor", paging.cursor);
  add("page", paging.page);
  add("offset", paging.offset);
  add("each", paging.each);
  if (paging.max_pages) add("max-pages", std::to_string(*paging.max_pages));
  return identity;
}

}  // namespace cli
