#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cli {

enum class input_format : std::uint8_t { lines, null_separated, csv, jsonl };

struct input_options {
  std::optional<std::string> file;
  /// Without one: lines, unless a template names a field and the file's extension says otherwise.
  std::optional<input_format> format;
  std::string braces = "{}";
};

}  // namespace cli
