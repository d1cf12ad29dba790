#pragma once

#include <string>
#include <string_view>

#include "input/template_set.hpp"

namespace cli {

/// The path of a file to write, which stays in the folder named before the first placeholder.
class path_template {
 public:
  /// Throws `fatal_error` if the template has `..` after a placeholder, or a mistyped placeholder.
  path_template(std::string_view text, template_set& templates);

  [[nodiscard]] bool has_placeholder() const noexcept { return text_.has_placeholder(); }

  /// Throws `item_error` if the path would leave the folder, or name no file.
  [[nodiscard]] std::string expand(const item& input) const;

 private:
  [[nodiscard]] bool leaves_folder(std::string_view path) const;

  text_template text_;
};

}  // namespace cli
