#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "input/csv_splitter.hpp"
#include "input/input_start.hpp"
#include "input/json_value.hpp"

namespace cli {

/// The item as JSON, if it was read as that. It refers to the item's text.
std::optional<json_value> as_json(const item& input);

/// The input as a table: its own columns, or the keys of its first JSON object, or else the column `item`.
class input_columns {
 public:
  explicit input_columns(const input_start& start);

  [[nodiscard]] const std::vector<std::string>& names() const noexcept { return names_; }
  [[nodiscard]] bool is_table() const noexcept { return dialect_.has_value(); }
  [[nodiscard]] char delimiter() const noexcept { return dialect_.value_or(csv_dialect{}).delimiter; }

  /// One for each name, also for a bad row.
  std::vector<std::string> cells(const item& input);

  /// A key of a later JSON object that has no column.
  [[nodiscard]] const std::optional<std::string>& key_left_out() const noexcept { return key_left_out_; }

 private:
  [[nodiscard]] std::vector<std::string> cells_of_row(const item& input) const;
  std::vector<std::string> cells_of_object(json_value object);

  std::vector<std::string> names_;
  std::optional<csv_dialect> dialect_;
  std::unordered_map<std::string, std::size_t> columns_by_key_;
  std::optional<std::string> key_left_out_;
};

/// Gives out names that all differ, since a reader would take only one of two columns with the same name.
class unique_names {
 public:
  /// The name itself, or else the first free one of `name_2`, `name_3` and so on.
  std::string add(const std::string& name);

 private:
  std::unordered_map<std::string, int> last_suffixes_;
};

}  // namespace cli
