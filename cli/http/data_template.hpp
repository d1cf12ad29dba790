#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "http/http_options.hpp"
#include "http/request.hpp"
#include "input/body_template.hpp"

namespace cli {

/// The body of `-d` or `--json`. Only an `@` that the user typed names a file, and a file has no
/// placeholders.
class data_template {
 public:
  /// Reads the files that all items share. Throws `fatal_error`.
  data_template(const http_options& options, body_kind kind, template_set& templates);

  /// Empty without those options. Throws `item_error`.
  [[nodiscard]] std::vector<body_piece> expand(const item& input) const;

  /// The contents of the files that all items share.
  [[nodiscard]] std::vector<std::string_view> file_texts() const;

 private:
  using fixed_text = std::string;
  using file_path = text_template;

  body_piece::source file_kind_;
  std::vector<std::variant<fixed_text, body_template, file_path>> pieces_;
};

}  // namespace cli
