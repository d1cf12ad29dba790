#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "input/template_set.hpp"

namespace cli {

enum class body_kind : std::uint8_t {
  json,
  form,
  xml,
  other,    // Plain text or bytes, which need no escaping.
  unknown,  // A syntax that weir cannot escape for.
};

/// From the value of a `Content-Type` header.
body_kind body_kind_of(std::string_view content_type);

/// A request body in which an item stays one value. A single placeholder is the whole body, unescaped.
class body_template {
 public:
  /// Throws `fatal_error` if a placeholder stands where no escaping could hold it.
  body_template(std::string_view text, body_kind kind, template_set& templates);

  /// Throws `item_error` if the item cannot be written in this kind of body.
  [[nodiscard]] std::string expand(const item& input) const;

 private:
  using escaper = std::function<std::string(const placeholder&, const item&)>;

  void choose_json_escapers();
  void choose_xml_escapers();

  text_template text_;
  std::vector<escaper> escapers_;
};

}  // namespace cli
