#pragma once

#include <optional>
#include <string_view>

#include "http/header_line_template.hpp"
#include "http/request.hpp"
#include "input/body_template.hpp"

namespace cli {

/// One argument of `-F`. It is taken apart before any item fills it, so an item's `@` or `;type=` is text.
class form_template {
 public:
  /// Throws `fatal_error`.
  form_template(std::string_view argument, template_set& templates);

  /// Throws `item_error`.
  [[nodiscard]] form_part expand(const item& input) const;

 private:
  struct parsed_argument {
    std::string name;
    std::string value{};
    bool is_from_file = false;
    bool is_attachment = false;
    std::optional<std::string> filename{};
    std::optional<std::string> type{};
  };

  static parsed_argument parse_argument(std::string_view argument);
  form_template(const parsed_argument& parts, template_set& templates);

  text_template name_;
  std::optional<body_template> text_;
  std::optional<text_template> path_;
  bool is_attachment_;
  std::optional<text_template> filename_;
  std::optional<header_line_template> type_;
};

}  // namespace cli
