#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "http/header_line_template.hpp"

namespace cli {

/// Skips blank lines and comments. Throws `fatal_error`, which names `source` and shows no line.
[[nodiscard]] std::vector<std::string> parse_header_lines(std::string_view text, std::string_view source);

/// The arguments of `-H`.
class header_options {
 public:
  /// Reads the files. Throws `fatal_error`, and shows no header in it.
  header_options(const std::vector<std::string>& arguments, template_set& templates);

  /// The lines of `-H @file`, which have no placeholders.
  [[nodiscard]] const std::vector<std::string>& saved() const noexcept { return saved_; }
  /// The others. Throws `item_error`.
  [[nodiscard]] std::vector<std::string> expand(const item& input) const;

  [[nodiscard]] const std::optional<std::string>& content_type() const noexcept { return content_type_; }

 private:
  struct typed_header {
    header_line_template line;
    bool has_value;
  };

  void read_file(const std::string& path);
  void note_content_type(std::string_view line);

  std::vector<std::string> saved_;
  std::vector<typed_header> typed_;
  std::optional<std::string> content_type_;
};

}  // namespace cli
