#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/item.hpp"
#include "input/line_splitter.hpp"

namespace cli {

/// What is known of the input before it is read.
struct input_layout {
  std::string name;  // For messages.
  input_format format = input_format::lines;
  std::vector<std::string> fields{};
  char usual_delimiter = ',';
};

/// Makes items of lines. Its functions throw `fatal_error` at input that cannot be right.
class item_format {
 public:
  virtual ~item_format() = default;

  /// The item that the line completes, not yet numbered.
  virtual std::optional<item> take(const input_line& line) = 0;
  /// There are no more lines.
  virtual void finish() {}

  [[nodiscard]] virtual std::string header() const { return {}; }
  virtual std::vector<std::string> take_notes() { return {}; }
};

}  // namespace cli
