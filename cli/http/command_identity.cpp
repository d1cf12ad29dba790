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

/// Empty if the argument names no file that all items share.
std::string text_of_body_file(const std::string& argument, body_piece::source kind) {
  try {
    return argument.starts_with('@') ? read_body_file(argument.substr(1), kind) : "";
  } catch (const item_error&) {
    return "";
  }
}

}  // namespace

std::string command_identity(const http_options& options) {
  std::string identity;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) identity += fmt::format("{} {} {}\n", name, value.size(), value);
  };
  add("method", method_of(options));
  add("url", without_login(options.url.value_or("")));
  for (const std::string& argument : options.data) {
    add("data", argument);
    add("file", text_of_body_file(argument, body_piece::source::file_as_one_line));
  }
  add("json", options.json.value_or(""));
  add("file", text_of_body_file(options.json.value_or(""), body_piece::source::file));
  for (const std::string& argument : options.form) add("form", argument);
  add("upload", options.upload.value_or(""));
  add("output", options.output.value_or(""));
  return identity;
}

}  // namespace cli
