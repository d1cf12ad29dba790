#include "input/text_template.hpp"

#include "input/text.hpp"
#include "input/url_parts.hpp"
#include "input/url_template.hpp"

namespace cli {
namespace {

std::string_view without_trailing_slashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

std::string_view base_name(std::string_view path) {
  path = without_trailing_slashes(path);
  return path == "/" ? path : path.substr(path.rfind('/') + 1);
}

std::string_view folder(std::string_view path) {
  const std::size_t slash = without_trailing_slashes(path).rfind('/');
  return slash == std::string_view::npos ? "." : without_trailing_slashes(path.substr(0, slash + 1));
}

// Leading dots, as in .profile and .., begin no extension.
std::string_view without_extension(std::string_view path) {
  const std::size_t name = path.find_first_not_of('.', path.rfind('/') + 1);
  const std::size_t dot = path.rfind('.');
  return dot != std::string_view::npos && dot > name ? path.substr(0, dot) : path;
}

// The query and fragment of a URL are no part of its path, and often hold a signature.
std::string_view path_of(const item& input) {
  const std::string_view text = value_of(input);
  const std::string scheme = ascii_lowercase(text.substr(0, 8));
  const bool is_url = input.is_url || scheme.starts_with("http://") || scheme.starts_with("https://");
  return is_url ? text.substr(0, text.find_first_of("?#")) : text;
}

}  // namespace

field_value placeholder::value(const item& input) const {
  if (!input.fault.empty()) throw item_error(input.fault);
  switch (takes) {
    case part::whole: return {value_of(input), input.type};
    case part::base_name: return {std::string{base_name(path_of(input))}};
    case part::folder: return {std::string{folder(path_of(input))}};
    case part::without_extension: return {std::string{without_extension(path_of(input))}};
    case part::stem: return {std::string{without_extension(base_name(path_of(input)))}};
    case part::number: return {std::to_string(input.number)};
    case part::host: return {host_part(url->expand(input))};
    case part::path: return {path_part(url->expand(input))};
    case part::field: break;
  }
  // See `template_set::allow_fields_as_text`.
  return input.fields.empty() ? field_value{spelling} : input.fields.at(field);
}

std::string placeholder::text(const item& input) const {
  field_value found = value(input);
  if (found.type == value_type::null) throw item_error(spelling + " is null");
  return std::move(found.text);
}

std::string text_template::expand(const item& input) const {
  return expand_with([&](std::size_t at, std::string& result) {
    const std::string text = placeholders_[at].text(input);
    if (text.find('\0') != std::string::npos) {
      throw item_error(placeholders_[at].spelling + " has a NUL byte");
    }
    result += text;
  });
}

}  // namespace cli
