#include "input/csv_columns.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "input/text.hpp"

namespace cli {
namespace {

void append_quoted(std::string& to, std::string_view cell) {
  to += '"';
  for (const char byte : cell) {
    if (byte == '"') to += '"';
    to += byte;
  }
  to += '"';
}

}  // namespace

std::vector<std::size_t> find_columns(std::span<const std::string> header, std::string_view name) {
  name = trimmed(name);
  if (name.empty()) return {};
  std::vector<std::size_t> exact;
  std::vector<std::size_t> in_any_case;
  for (std::size_t at = 0; at < header.size(); ++at) {
    if (trimmed(header[at]) == name) exact.push_back(at);
    if (equal_in_any_case(trimmed(header[at]), name)) in_any_case.push_back(at);
  }
  return exact.empty() ? in_any_case : exact;
}

csv_columns::csv_columns(csv_row header, std::span<const std::string> fields, std::string_view input_name)
    : header_(std::move(header)) {
  for (const std::string& field : fields) {
    const std::vector<std::size_t> found = find_columns(header_.cells, field);
    if (found.size() > 1) {
      refuse_line(header_.line, input_name,
                  fmt::format("has the column {} twice, as columns {} and {}; rename one", field,
                              found[0] + 1, found[1] + 1));
    }
    field_positions_.push_back(found.at(0));
  }
  for (std::size_t at = 0; at < header_.cells.size(); ++at) {
    by_label_.emplace_back(ascii_lowercase(trimmed(header_.cells[at])), at);
    if (!by_label_.back().first.empty()) named_cells_ = at + 1;
  }
  std::ranges::sort(by_label_);
}

item csv_columns::make_item(csv_row row) const {
  item made{.text = {}, .fault = find_fault(row)};
  if (made.fault.empty()) {
    made.identity = identity_of(row);
    made.fields.reserve(field_positions_.size());
    for (const std::size_t at : field_positions_) made.fields.push_back({row.cells[at]});
  }
  made.text = std::move(row.text);
  return made;
}

bool csv_columns::has_padded_field(const item& made) const {
  for (std::size_t at = 0; at < made.fields.size(); ++at) {
    if (made.fields[at].text.starts_with(' ') && header_.cells[field_positions_[at]].starts_with(' ')) {
      return true;
    }
  }
  return false;
}

std::string csv_columns::find_fault(const csv_row& row) const {
  if (row.has == csv_row::flaw::text_after_quote) {
    return fmt::format("line {} has text after a closing quote; a quote within quotes is written twice",
                       row.line);
  }
  const std::size_t cells = row.cells.size();
  if (cells < named_cells_ || cells > header_.cells.size()) {
    return fmt::format("line {} has {} {}, but the header has {}", row.line, cells,
                       cells == 1 ? "cell" : "cells", header_.cells.size());
  }
  // As when files are joined. A single cell may equal its column's name by chance.
  const bool repeats_header =
      row.cells == header_.cells || without_byte_order_marks(row.text) == header_.text;
  return repeats_header && cells > 1 ? fmt::format("line {} repeats the header", row.line) : "";
}

// --state stores this, so it can never change. docs/input.md describes it.
std::string csv_columns::identity_of(const csv_row& row) const {
  std::string identity;
  for (const auto& [label, position] : by_label_) {
    const std::string_view cell = position < row.cells.size() ? row.cells[position] : std::string_view{};
    if (cell.empty() && position >= named_cells_) continue;
    if (!identity.empty()) identity += ',';
    append_quoted(identity, label);
    identity += ',';
    append_quoted(identity, cell);
  }
  return identity;
}

}  // namespace cli
