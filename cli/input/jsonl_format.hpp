#pragma once

#include <utility>

#include "input/item_format.hpp"

namespace cli {

/// One JSON value on each line.
class jsonl_format final : public item_format {
 public:
  explicit jsonl_format(input_layout layout) : layout_(std::move(layout)) {}

  std::optional<item> take(const input_line& line) override;

 private:
  void refuse_a_json_document(std::uint64_t number, std::string_view bad_first_line) const;

  input_layout layout_;
  bool is_first_ = true;
};

}  // namespace cli
