#include "input/json_body.hpp"

#include <string_view>

#include <fmt/core.h>

#include "input/item.hpp"
#include "input/json_syntax.hpp"
#include "input/text.hpp"

namespace cli {

json_body::json_body(const spool& body) : is_too_large_(body.size() > largest_json_body) {
  if (is_too_large_) return;
  text_.reserve(body.size());
  body.for_each_piece([this](std::string_view piece) { text_ += piece; });
  root_ = json_value::try_parse(without_byte_order_marks(text_));
}

std::string json_body::problem() const try {
  if (is_too_large_) {
    return fmt::format("is larger than the limit of {} MiB for JSON", largest_json_body >> 20);
  }
  if (text_.empty()) return "is empty, not JSON";
  require_json(without_byte_order_marks(text_), json_dialect::python);
  return {};
} catch (const item_error& cause) {
  return cause.what();
}

}  // namespace cli
