#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "input/template_set.hpp"

namespace cli {

/// A header, or a form part's type, in which an item stays one value.
class header_line_template {
 public:
  /// Throws `fatal_error` if the template has a line break.
  header_line_template(std::string_view line, template_set& templates);

  /// Throws `item_error` if the item cannot be written in its place.
  [[nodiscard]] std::string expand(const item& input) const;

 private:
  enum class place : std::uint8_t {
    plain,
    quoted,     // filename="{}", or a string in a JSON value
    parameter,  // Cookie: id={}
  };

  text_template text_;
  std::vector<place> places_;
};

}  // namespace cli
