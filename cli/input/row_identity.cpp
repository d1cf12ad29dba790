#include "input/row_identity.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/csv_header.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

void append_to_id(std::string& id, std::string_view name, std::string_view cell) {
  if (!id.empty()) id += ',';
  id.append(csv_quoted(name)).append(",").append(csv_quoted(cell));
}

std::vector<std::string> names_in(std::string_view header) {
  const std::optional<csv_header> found = read_header(header);
  return found ? row_id_writer{found->row.id_cells()}.names() : std::vector<std::string>{};
}

}  // namespace

row_id_writer::row_id_writer(std::span<const std::string> header) {
  for (std::size_t at = 0; at < header.size(); ++at) {
    columns_.emplace_back(ascii_lowercase(trimmed(header[at])), at);
    if (!columns_.back().first.empty()) width_ = at + 1;
  }
  std::ranges::sort(columns_);
}

std::string row_id_writer::id_for(std::span<const std::string> cells) const {
  std::string id;
  for (const auto& [name, position] : columns_) {
    const std::string_view cell = position < cells.size() ? cells[position] : std::string_view{};
    if (!cell.empty() || position < width_) append_to_id(id, name, cell);
  }
  return id;
}

std::vector<std::string> row_id_writer::names() const {
  std::vector<std::string> all;
  for (const auto& [name, position] : columns_) {
    if (position < width_) all.push_back(name);
  }
  return all;
}

row_identity::row_identity(std::string_view first_header, std::string_view header) {
  const std::vector<std::string> first = names_in(first_header);
  auto unmatched = first.begin();  // Both lists are sorted.
  for (std::string& name : names_in(header)) {
    const bool is_new = unmatched == first.end() || *unmatched != name;
    if (!is_new) ++unmatched;
    has_new_columns_ = has_new_columns_ || is_new;
    columns_.emplace_back(std::move(name), is_new);
  }
  if (unmatched == first.end()) return;
  throw fatal_error(
      exit_code::bad_usage,
      fmt::format("the state knows rows by the column '{}', which the input no longer has; put it "
                  "back, or name another state to start afresh",
                  *unmatched));
}

std::string row_identity::of(const item& row) const {
  if (!has_new_columns_ || row.identity.empty()) return id_of(row);
  const std::vector<std::string> parts = split_row(row.identity, {});  // A name, its cell, the next name...
  std::string id;
  auto column = columns_.begin();
  for (std::size_t at = 0; at + 1 < parts.size(); at += 2) {
    // Text in a nameless column at the end is in the id but not in `columns_`, and always counts.
    const bool is_listed = column != columns_.end() && column->first == parts[at];
    if (!is_listed || !column->second) append_to_id(id, parts[at], parts[at + 1]);
    if (is_listed) ++column;
  }
  return id;
}

}  // namespace cli
