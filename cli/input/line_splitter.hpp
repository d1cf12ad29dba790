#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "input/input_options.hpp"
#include "input/record_splitter.hpp"

namespace cli {

/// Cuts bytes into lines or NUL-separated items. A lone CR ends a line in CSV, and in input that has no LF.
class line_splitter final : public record_splitter {
 public:
  line_splitter(input_format format, std::string input_name);

  void supply(std::string_view bytes) override;
  std::optional<input_record> next() override;

 private:
  [[nodiscard]] std::string_view unread() const noexcept { return std::string_view{buffer_}.substr(start_); }
  std::size_t find_end();
  input_record take_item(std::size_t size);
  input_record take_line(std::size_t size);

  std::string input_name_;
  bool is_null_separated_;
  bool ends_at_cr_;
  std::string buffer_;
  std::size_t start_ = 0;     // Of the next record, in `buffer_`.
  std::size_t searched_ = 0;  // This many bytes of the next record are known not to end it.
  bool has_ended_ = false;
  std::uint64_t number_ = 1;
};

}  // namespace cli
