#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "output/row_format.hpp"
#include "select/input_columns.hpp"
#include "select/selector.hpp"

namespace cli {

/// `--select` without `--format csv`: a line of JSON with the input's fields, and then the selected ones.
class json_rows final : public row_format {
 public:
  explicit json_rows(selector values) : values_(std::move(values)) {}

  std::string begin(const input_start& start) override;
  spool rows(const item& input, const attempt& made) override;
  std::string failure_row(const item& /*input*/, std::string_view /*error*/) override { return {}; }
  [[nodiscard]] bool needs_headers() const override { return values_.needs_headers(); }
  [[nodiscard]] bool has_row_for_each_item() const override { return false; }
  [[nodiscard]] std::vector<std::string> closing_notes() const override;

 private:
  /// The input's members, each with a comma after it.
  std::string own_members(const item& input, unique_names& names);
  std::string string_of(const std::string& text);

  selector values_;
  std::optional<input_columns> input_;
  std::set<std::string> notes_;
};

}  // namespace cli
