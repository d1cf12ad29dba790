#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/input_layout.hpp"
#include "input/item_format.hpp"
#include "input/json_value.hpp"

namespace cli {

/// Makes an item of each JSON value: a line of JSON Lines, or an element of an array.
class json_format final : public item_format {
 public:
  json_format(input_layout layout, input_format format);

  void take(const input_record& record, format_output& out) override;
  void finish(format_output& out) override { end_search(out); }

 private:
  void search(std::string_view text);
  void end_search(format_output& out);
  item make_item(std::uint64_t line, std::string_view text);
  void read_value(json_value row, item& made) const;

  input_layout layout_;
  bool is_line_by_line_;
  std::uint64_t items_ = 0;
  /// A field that none of the first rows has is probably mistyped, so rows are held until each is found.
  std::vector<std::string> unseen_fields_;
  std::vector<std::pair<std::uint64_t, std::string>> held_;  // Each row's line and text.
  bool has_valid_row_ = false;
};

}  // namespace cli
