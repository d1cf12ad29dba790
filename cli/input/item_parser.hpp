#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/item_format.hpp"
#include "input/line_splitter.hpp"

namespace cli {

/// Makes items of bytes, however they arrive. It does no input itself.
class item_parser {
 public:
  explicit item_parser(const input_layout& layout);

  /// Call once `next` has run dry. The bytes must live until it does again. No bytes mean the end.
  void supply(std::string_view bytes) noexcept { lines_.supply(bytes); }
  [[nodiscard]] bool has_ended() const noexcept { return lines_.has_ended(); }

  /// Empty if it needs more bytes, or at the end. Throws `fatal_error` at input that cannot be right.
  std::optional<item> next();

  [[nodiscard]] std::string header() const { return format_->header(); }
  std::vector<std::string> take_notes() { return format_->take_notes(); }

 private:
  line_splitter lines_;
  std::unique_ptr<item_format> format_;
  std::uint64_t items_ = 0;
};

}  // namespace cli
