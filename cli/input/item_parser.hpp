#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/input_layout.hpp"
#include "input/input_start.hpp"
#include "input/item_format.hpp"
#include "input/record_splitter.hpp"

namespace cli {

/// Makes items of bytes: it detects the format, cuts the bytes into records, and has the format read those.
/// It does no I/O, and the result does not depend on how the bytes arrive.
class item_parser {
 public:
  explicit item_parser(input_layout layout) : layout_(std::move(layout)) {}

  /// Call only after `next` has returned nothing. No bytes mean the end of the input.
  void supply(std::string_view bytes);
  [[nodiscard]] bool has_ended() const noexcept { return has_ended_; }

  /// Empty if it needs more bytes, or at the end. Throws `fatal_error` if the input is unreadable or
  /// ambiguous, once the items before that place have been given.
  std::optional<item> next();

  [[nodiscard]] std::string header() const { return format_ ? format_->header() : ""; }
  [[nodiscard]] input_start start() const { return {header(), has_byte_order_mark_, first_}; }
  std::vector<std::string> take_notes() { return std::exchange(output_.notes, {}); }

 private:
  void begin(input_format format);
  bool advance();

  input_layout layout_;
  std::string start_;  // The first bytes, until the format is known.
  std::unique_ptr<record_splitter> records_;
  std::unique_ptr<item_format> format_;
  format_output output_;
  std::exception_ptr error_;
  std::uint64_t items_ = 0;
  std::optional<item> first_;
  bool has_byte_order_mark_ = false;
  bool has_ended_ = false;
  bool has_supplied_end_ = false;
  bool is_finished_ = false;
};

}  // namespace cli
