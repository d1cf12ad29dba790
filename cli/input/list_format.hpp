#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "input/input_layout.hpp"
#include "input/item_format.hpp"

namespace cli {

/// Makes an item of each line, or of each NUL-separated record. Unless the flags gave the format, it refuses
/// input that may be a table with a header, or a JSON array.
class list_format final : public item_format {
 public:
  explicit list_format(input_layout layout) : layout_(std::move(layout)) {}

  void take(const input_record& record, format_output& out) override;
  void finish(format_output& out) override;

 private:
  [[nodiscard]] bool is_named_as_table() const noexcept;
  [[nodiscard]] item make_item(std::uint64_t line, std::string_view text) const;
  [[noreturn]] void refuse_header(std::string_view text) const;

  input_layout layout_;
  std::uint64_t first_line_ = 0;  // Of the first item.
  std::optional<item> held_;      // The first item, if only the second can tell whether it is one.
};

}  // namespace cli
