#pragma once

#include <string>
#include <string_view>

#include "input/template_set.hpp"

namespace cli {

/// A header, or any other value that must stay one line.
class header_template {
 public:
  /// Throws `fatal_error` if the template has a line break.
  header_template(std::string_view line, template_set& templates);

  /// Throws `item_error` if the item has a line break or a NUL byte.
  [[nodiscard]] std::string expand(const item& input) const;

 private:
  text_template text_;
};

}  // namespace cli
