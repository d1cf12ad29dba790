#include "input/path_template.hpp"

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/foreign_placeholders.hpp"

namespace cli {

path_template::path_template(std::string_view text, template_set& templates)
    : text_(templates.parse_with_url_parts(text)) {
  refuse_foreign_placeholders_in_path(text_, templates.braces());
  const std::string sample =
      text_.expand_with([](std::size_t /*at*/, std::string& result) { result += 'x'; });
  if (text_.has_placeholder() && leaves_folder(sample)) {
    throw fatal_error(exit_code::bad_usage, "the output path cannot have .. after a placeholder");
  }
}

bool path_template::leaves_folder(std::string_view path) const {
  const std::size_t folder_size = text_.texts().front().rfind('/') + 1;
  if (folder_size == 0 && path.starts_with('/')) return true;
  return fmt::format("/{}/", path.substr(folder_size)).find("/../") != std::string::npos;
}

std::string path_template::expand(const item& input) const {
  std::string path = text_.expand(input);
  if (!text_.has_placeholder()) return path;
  if (leaves_folder(path)) throw item_error("it would put the output outside its folder");
  const std::string_view name = std::string_view{path}.substr(path.rfind('/') + 1);
  if (name.empty() || name == ".") throw item_error("it leaves the output file without a name");
  return path;
}

}  // namespace cli
