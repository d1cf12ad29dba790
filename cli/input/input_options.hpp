#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cli {

enum class input_format : std::uint8_t { lines, null_separated, csv, jsonl, json };

struct input_options {
  std::optional<std::string> file;
  /// Without one, it is detected from the templates, the file's name and its first lines.
  std::optional<input_format> format;
  std::string braces = "{}";
  /// The header of a table that has none, with commas between the names.
  std::optional<std::string> columns{};
  /// The words after `:::`, which take the place of the input.
  std::optional<std::vector<std::string>> arguments{};
};

}  // namespace cli
