#include "input/csv_table.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "input/input_errors.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

std::vector<input_record> lines_of(const csv_row& row) {
  std::vector<input_record> lines;
  for (std::string_view rest = row.text; !rest.empty();) {
    const std::string_view text = rest.substr(0, rest.find_first_of("\r\n"));
    lines.push_back({row.line + lines.size(), text});
    rest.remove_prefix(text.size());
    if (!rest.empty()) rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  }
  return lines;
}

csv_row split_at_tabs(const input_record& line) {
  csv_row row{line.line, std::string{line.text}, {""}};
  for (const char byte : line.text) {
    if (byte == '\t') {
      row.cells.emplace_back();
    } else {
      row.cells.back() += byte;
    }
  }
  return row;
}

}  // namespace

csv_table::csv_table(const csv_header& header, const input_layout& layout)
    : layout_(&layout),
      splitter_(header.dialect),
      columns_(header.row, layout),
      may_skip_header_(layout.columns.has_value()) {}

void csv_table::take(const input_record& line, format_output& out) {
  // Without a header, each of several joined files begins with a byte-order mark and a row.
  const bool may_begin_file = layout_->columns && !splitter_.is_open();
  const std::string_view text = may_begin_file ? without_byte_order_marks(line.text) : line.text;
  std::optional<csv_row> row = splitter_.take({line.line, text, line.line_end});
  if (!row) return;
  if (row->has == csv_row::flaw::unclosed_quote) {
    // The line that showed the mistake may begin a good row.
    row->text.resize(row->text.size() - text.size());
    take_unclosed(*row, out);
    row = splitter_.take(line);
    if (!row) return;
  }
  if (row->line != line.line) {
    take_multiline(std::move(*row), out);
  } else if (row->has != csv_row::flaw::none && is_full_tsv_row(text)) {
    give(split_at_tabs({line.line, text}), out);
  } else {
    give(std::move(*row), out);
  }
}

void csv_table::finish(format_output& out) {
  if (const std::optional<csv_row> row = splitter_.finish()) take_unclosed(*row, out);
}

bool csv_table::is_full_tsv_row(std::string_view line) const {
  return splitter_.dialect().delimiter == '\t' &&
         static_cast<std::size_t>(std::ranges::count(line, '\t')) + 1 >= columns_.width();
}

csv_row csv_table::as_single_row(const input_record& line) const {
  std::optional<csv_row> row = csv_splitter{splitter_.dialect()}.take(line);
  return row && row->has == csv_row::flaw::none ? std::move(*row) : split_at_tabs(line);
}

void csv_table::take_unclosed(const csv_row& row, format_output& out) {
  const std::vector<input_record> lines = lines_of(row);
  const auto is_row = [&](const input_record& line) {
    return line.text.empty() || is_full_tsv_row(line.text);
  };
  // Otherwise no guess at where the next row begins is safe: the lines of a cell could run as items.
  if (!std::ranges::all_of(lines, is_row)) {
    refuse_line(row.line, layout_->name, "begins a row in which a quote is not properly closed within 1 MiB");
  }
  for (const input_record& line : lines) give(as_single_row(line), out);
}

void csv_table::take_multiline(csv_row row, format_output& out) {
  const auto is_row = [&](const input_record& line) { return is_full_tsv_row(line.text); };
  const std::vector<input_record> lines = lines_of(row);
  if (columns_.width() == 1 || std::ranges::count_if(lines, is_row) < 2) {
    give(std::move(row), out);
    return;
  }
  std::string fault = fmt::format(
      "lines {} to {} are one row if the quote on line {} opens a cell, and several if it is text; "
      R"(write a cell such as "Open as """Open", or save the table as CSV)",
      row.line, lines.back().line, row.line);
  out.items.push_back({.text = std::move(row.text), .fault = std::move(fault)});
}

void csv_table::give(csv_row row, format_output& out) {
  // A table that was copied from Markdown ends with a fence.
  if (row.is_blank() || row.text == "```") return;
  // `weir status --failed` prints a header, and its output may be read with the same --columns.
  if (std::exchange(may_skip_header_, false) && columns_.is_header(row)) return;
  out.items.push_back(columns_.make_item(std::move(row)));
}

std::vector<std::string> cells_of(const item& row, csv_dialect dialect) {
  std::vector<std::string> cells = split_row(row.text, dialect);
  if (!cells.empty()) return cells;
  return dialect.delimiter == '\t' ? split_at_tabs({0, row.text}).cells : std::vector{row.text};
}

}  // namespace cli
