#include "select/input_columns.hpp"

#include <utility>

#include <fmt/core.h>

#include "input/csv_header.hpp"
#include "input/csv_table.hpp"
#include "input/text.hpp"

namespace cli {

std::optional<json_value> as_json(const item& input) {
  const bool is_json = input.type == value_type::other_json || input.type == value_type::null;
  return is_json ? json_value::try_parse(input.text) : std::nullopt;
}

input_columns::input_columns(const input_start& start) {
  if (std::optional<csv_header> header = read_header(start.header)) {
    names_ = std::move(header->row.cells);
    dialect_ = header->dialect;
    return;
  }
  const std::optional<json_value> first = start.first ? as_json(*start.first) : std::nullopt;
  if (first && first->kind() == json_kind::object) {
    for (json_value::children members{*first}; members.next();) {
      std::string key = members.key().text();
      if (columns_by_key_.try_emplace(key, names_.size()).second) names_.push_back(std::move(key));
    }
  }
  if (names_.empty()) names_.emplace_back("item");
}

std::vector<std::string> input_columns::cells(const item& input) {
  if (is_table()) return cells_of_row(input);
  const std::optional<json_value> json = columns_by_key_.empty() ? std::nullopt : as_json(input);
  if (json && json->kind() == json_kind::object) return cells_of_object(*json);
  std::vector<std::string> row(names_.size());
  row.front() = value_of(input);
  return row;
}

// The cells that a bad row has too many stay in its last one, so that the new columns keep their places.
std::vector<std::string> input_columns::cells_of_row(const item& input) const {
  std::vector<std::string> row = cells_of(input, *dialect_);
  while (row.size() > names_.size() && trimmed(row.back()).empty()) row.pop_back();
  for (std::size_t extra = names_.size(); extra < row.size(); ++extra) {
    row[names_.size() - 1] += delimiter() + row[extra];
  }
  row.resize(names_.size());
  return row;
}

std::vector<std::string> input_columns::cells_of_object(json_value object) {
  std::vector<std::string> row(names_.size());
  json_value::children members{object};
  while (const std::optional<json_value> member = members.next()) {
    const auto column = columns_by_key_.find(members.key().text());
    if (column == columns_by_key_.end()) {
      key_left_out_ = members.key().text();
    } else if (member->kind() != json_kind::null) {
      row[column->second] = member->text();
    }
  }
  return row;
}

std::string unique_names::add(const std::string& name) {
  std::string free = name;
  while (!last_suffixes_.try_emplace(free, 1).second) {
    free = fmt::format("{}_{}", name, ++last_suffixes_[name]);
  }
  return free;
}

}  // namespace cli
