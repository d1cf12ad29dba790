#include "input/csv_columns.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/input_errors.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

std::vector<std::string> sorted_names(std::span<const std::string> cells) {
  std::vector<std::string> names;
  for (const std::string& cell : cells) names.emplace_back(trimmed(without_byte_order_marks(cell)));
  std::ranges::sort(names);
  return names;
}

}  // namespace

std::vector<std::size_t> find_columns(std::span<const std::string> header, std::string_view name) {
  name = trimmed(name);
  if (name.empty()) return {};
  const std::string folded_name = folded(name);
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  for (std::size_t at = 0; at < header.size(); ++at) {
    if (trimmed(header[at]) == name) exact.push_back(at);
    if (trimmed(folded(header[at])) == folded_name) alike.push_back(at);
  }
  return exact.empty() ? alike : exact;
}

std::size_t count_named_columns(std::span<const std::string> header, std::span<const std::string> names) {
  const auto is_there = [&](const std::string& name) { return !find_columns(header, name).empty(); };
  return static_cast<std::size_t>(std::ranges::count_if(names, is_there));
}

csv_columns::csv_columns(csv_row header, const input_layout& layout)
    : layout_(&layout),
      header_(std::move(header)),
      ids_(header_.id_cells()),
      sorted_names_(sorted_names(header_.cells)) {
  for (const std::string& field : layout.fields) {
    const std::vector<std::size_t> found = find_columns(header_.cells, field);
    if (found.size() == 1) {
      field_positions_.push_back(found.front());
      continue;
    }
    const std::string source =
        layout.columns ? "--columns" : fmt::format("line {} of {}", header_.line, layout.name);
    throw fatal_error(exit_code::bad_usage,
                      found.empty()
                          ? fmt::format("{} has no column '{}'", source, field)
                          : fmt::format("{} has the column {} twice, as columns {} and {}; rename one",
                                        source, field, found[0] + 1, found[1] + 1));
  }
}

item csv_columns::make_item(csv_row row) {
  item made{.text = {}, .fault = find_fault(row)};
  if (made.fault.empty()) {
    made.identity = ids_.id_for(row.id_cells());
    made.fields.reserve(field_positions_.size());
    for (const std::size_t at : field_positions_) made.fields.push_back({row.cells[at]});
    const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
    if (width() == 1 && std::none_of(row.cells.begin() + 1, row.cells.end(), is_filled)) {
      made.value = row.cells.front();
    }
    const auto is_unicode = [](const field_value& field) { return is_utf8(field.text); };
    if (!std::ranges::all_of(made.fields, is_unicode) || (layout_->uses_item && !is_utf8(row.text))) {
      made.fault = fmt::format("line {} {}", row.line, not_utf8);
      made.fields.clear();
    }
  }
  made.text = std::move(row.text);
  return made;
}

bool csv_columns::is_header(const csv_row& row) const {
  const auto is_same = [](const std::string& cell, const std::string& name) {
    return trimmed(without_byte_order_marks(cell)) == trimmed(name);
  };
  return without_byte_order_marks(row.text) == header_.text ||
         std::ranges::equal(row.cells, header_.cells, is_same);
}

std::string csv_columns::find_fault(const csv_row& row) {
  if (row.has == csv_row::flaw::text_after_quote) {
    return fmt::format("line {} has text after a closing quote; a quote within quotes is written twice",
                       row.line);
  }
  // Files that were joined repeat their header.
  if (is_header(row)) return fmt::format("line {} repeats the header", row.line);
  const std::string_view first_cell = trimmed(without_byte_order_marks(row.cells.front()));
  if (std::ranges::binary_search(sorted_names_, first_cell, std::less{}) &&
      sorted_names(row.cells) == sorted_names_) {
    refuse_line(row.line, layout_->name, "is a second header, with the columns in another order");
  }

  const std::size_t cells = row.cells.size();
  if (cells < width() || (cells > header_.cells.size() && !has_only_spare_delimiters(row))) {
    return fmt::format("line {} has {} {}, but {} has {}", row.line, cells, cells == 1 ? "cell" : "cells",
                       layout_->columns ? "--columns" : "the header", header_.cells.size());
  }
  if (cells == width() && row.cells.back().empty()) has_seen_empty_last_cell_ = true;
  return "";
}

// A row may end in a delimiter. But `3,Lee, Ann,` is rather an unquoted comma and an empty last cell. Its
// signs are a cell that begins with a space, and an earlier row that left the last cell empty with no more
// commas.
bool csv_columns::has_only_spare_delimiters(const csv_row& row) const {
  const std::span cells{row.cells};
  const auto is_blank = [](const std::string& cell) { return trimmed(cell).empty(); };
  const auto looks_split = [](const std::string& cell) { return cell.starts_with(' '); };
  return std::ranges::all_of(cells.subspan(width()), is_blank) && !has_seen_empty_last_cell_ &&
         std::ranges::none_of(cells.first(width()), looks_split);
}

}  // namespace cli
