#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cli {

/// One new column, and where its value comes from.
struct selection {
  enum class source : std::uint8_t { json_path, header, whole_output };

  /// Reads the value of `--select`: `[NAME=].PATH` or `[NAME=]header:HEADER`. Throws `fatal_error`.
  static selection parse(std::string_view text);

  std::string name;
  source from = source::whole_output;
  std::string place{};  // The path, or the header's name.
};

}  // namespace cli
