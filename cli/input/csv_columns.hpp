#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "input/csv_splitter.hpp"
#include "input/input_layout.hpp"
#include "input/item.hpp"
#include "input/row_identity.hpp"

namespace cli {

/// The positions of the columns with this name: the exact matches if there are any, else those that match
/// after `folded`.
std::vector<std::size_t> find_columns(std::span<const std::string> header, std::string_view name);
/// How many of the names the header has.
std::size_t count_named_columns(std::span<const std::string> header, std::span<const std::string> names);

/// Makes items of the rows under a header.
class csv_columns {
 public:
  /// Throws `fatal_error` unless the header has each of the layout's fields once.
  csv_columns(csv_row header, const input_layout& layout);

  /// Throws `fatal_error` at a second header with the columns in another order.
  item make_item(csv_row row);
  [[nodiscard]] bool is_header(const csv_row& row) const;
  /// The number of columns, without nameless ones at the end.
  [[nodiscard]] std::size_t width() const noexcept { return ids_.width(); }

 private:
  std::string find_fault(const csv_row& row);
  [[nodiscard]] bool has_only_spare_delimiters(const csv_row& row) const;

  const input_layout* layout_;
  csv_row header_;
  row_id_writer ids_;
  std::vector<std::string> sorted_names_;
  std::vector<std::size_t> field_positions_;
  bool has_seen_empty_last_cell_ = false;
};

}  // namespace cli
