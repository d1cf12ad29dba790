#pragma once

#include <optional>
#include <string>

#include "input/item.hpp"

namespace cli {

/// How the input begins, for output that repeats its form.
struct input_start {
  std::string header;  // Empty unless the input is a table.
  bool has_byte_order_mark = false;
  std::optional<item> first{};
};

}  // namespace cli
