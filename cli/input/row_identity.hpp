#pragma once

// How `--state` knows a row of a table. States store these ids, so their form, which docs/input.md describes,
// can never change.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/item.hpp"

namespace cli {

/// Makes a row's id from all its cells.
class row_id_writer {
 public:
  explicit row_id_writer(std::span<const std::string> header);

  [[nodiscard]] std::string id_for(std::span<const std::string> cells) const;
  /// The number of columns, without nameless ones at the end.
  [[nodiscard]] std::size_t width() const noexcept { return width_; }
  /// The names of those columns, as ids spell and order them.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::vector<std::pair<std::string, std::size_t>> columns_;  // Each one's name and position, sorted.
  std::size_t width_ = 0;
};

/// Knows rows by the columns that a state began with, so that adding a column does not make them new items.
class row_identity {
 public:
  /// Both are as `item_reader::header` gives them. Throws `fatal_error` if a column of the first has gone.
  row_identity(std::string_view first_header, std::string_view header);

  [[nodiscard]] bool has_new_columns() const noexcept { return has_new_columns_; }
  /// The id that the row would have without the new columns.
  [[nodiscard]] std::string of(const item& row) const;

 private:
  std::vector<std::pair<std::string, bool>>
      columns_;  // Each present name, in id order, and whether it is new.
  bool has_new_columns_ = false;
};

}  // namespace cli
