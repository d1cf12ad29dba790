#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/csv_columns.hpp"
#include "input/csv_header.hpp"
#include "input/csv_splitter.hpp"
#include "input/item_format.hpp"

namespace cli {

/// Makes items of the lines under a known header.
///
/// Spreadsheets quote the cells of a TSV as they do in CSV, but databases and scripts write a quote as it is.
/// So where quoting makes no sense of a TSV's lines, and each is a whole row, the quotes are text.
class csv_table {
 public:
  csv_table(const csv_header& header, const input_layout& layout);

  void take(const input_record& line, format_output& out);
  void finish(format_output& out);

 private:
  [[nodiscard]] bool is_full_tsv_row(std::string_view line) const;
  [[nodiscard]] csv_row as_single_row(const input_record& line) const;
  void take_unclosed(const csv_row& row, format_output& out);
  void take_multiline(csv_row row, format_output& out);
  void give(csv_row row, format_output& out);

  const input_layout* layout_;
  csv_splitter splitter_;
  csv_columns columns_;
  bool may_skip_header_;
};

/// The cells of an item that a `csv_table` made, also if it is a bad row.
std::vector<std::string> cells_of(const item& row, csv_dialect dialect);

}  // namespace cli
