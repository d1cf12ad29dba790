#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "input/csv_splitter.hpp"
#include "input/item.hpp"

namespace cli {

/// The positions of the cells that bear the name: exactly if any does, else in any letter case.
std::vector<std::size_t> find_columns(std::span<const std::string> header, std::string_view name);

/// Makes items of the rows under a header.
class csv_columns {
 public:
  /// The header must have every field. Throws `fatal_error` if it has one twice.
  csv_columns(csv_row header, std::span<const std::string> fields, std::string_view input_name);

  [[nodiscard]] const csv_row& header() const noexcept { return header_; }
  [[nodiscard]] item make_item(csv_row row) const;
  /// Whether a field begins with a space, as its name does: the file was typed as "a, b".
  [[nodiscard]] bool has_padded_field(const item& made) const;

 private:
  [[nodiscard]] std::string find_fault(const csv_row& row) const;
  [[nodiscard]] std::string identity_of(const csv_row& row) const;

  csv_row header_;
  std::size_t named_cells_ = 0;  // Columns without a name at the end may be left off.
  std::vector<std::size_t> field_positions_;
  std::vector<std::pair<std::string, std::size_t>> by_label_;  // Each column's name and position, sorted.
};

}  // namespace cli
