#pragma once

#include <deque>
#include <string>
#include <vector>

#include "input/item.hpp"
#include "input/record_splitter.hpp"

namespace cli {

/// What a format has made and the parser has not yet handed on.
struct format_output {
  std::deque<item> items;  // Not yet numbered.
  std::vector<std::string> notes;
};

/// Makes items of records. Its functions throw `fatal_error` if the input is unreadable or ambiguous.
class item_format {
 public:
  virtual ~item_format() = default;

  virtual void take(const input_record& record, format_output& out) = 0;
  /// Called once, after the last record.
  virtual void finish(format_output& out) = 0;

  [[nodiscard]] virtual std::string header() const { return {}; }
};

}  // namespace cli
