#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "output/row_format.hpp"
#include "select/input_columns.hpp"
#include "select/selector.hpp"

namespace cli {

/// `--format csv`: the input's columns, the selected ones, and `error`.
class csv_rows final : public row_format {
 public:
  explicit csv_rows(selector values) : values_(std::move(values)) {}

  std::string begin(const input_start& start) override;
  spool rows(const item& input, const attempt& made) override;
  std::string failure_row(const item& input, std::string_view error) override;
  [[nodiscard]] bool needs_headers() const override { return values_.needs_headers(); }
  [[nodiscard]] bool has_row_for_each_item() const override { return !values_.has_elements(); }
  [[nodiscard]] std::vector<std::string> closing_notes() const override;

 private:
  /// Each cell with a delimiter after it.
  [[nodiscard]] std::string written(std::span<const std::string> cells) const;
  [[nodiscard]] std::string cell(std::string_view text) const;

  selector values_;
  std::optional<input_columns> input_;
};

/// The text, with an apostrophe before it if a spreadsheet would run it as a formula.
std::string without_formula(std::string text);

}  // namespace cli
