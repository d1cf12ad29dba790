#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "input/input_options.hpp"

namespace cli {

/// How many rows at the start of the input are searched for the fields that the templates name.
inline constexpr std::size_t rows_searched = 20;

/// What the flags and the templates say about the input, before it is read.
struct input_layout {
  /// The placeholder for a field, as the user would type it.
  [[nodiscard]] std::string spell(const std::string& field) const {
    return braces.front() + ("." + field) + braces.back();
  }

  std::string name;                                          // For messages.
  std::optional<input_format> format = input_format::lines;  // From the flags.
  std::vector<std::string> fields{};
  char usual_delimiter = ',';
  std::optional<input_format> format_by_name{};  // From the file's extension.
  std::optional<std::string> columns{};
  std::string braces = "{}";
  /// Whether a template uses the whole item, and not only its fields.
  bool uses_item = false;
  /// Whether each item is a whole URL.
  bool is_url_list = false;
  /// Whether `{.name}` is plain text if the input has none of the fields.
  bool fields_may_be_text = false;
  /// If not empty, the usage error to give if the input does have them.
  std::string error_if_fields{};
};

}  // namespace cli
