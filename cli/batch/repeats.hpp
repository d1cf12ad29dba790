#pragma once

#include <optional>
#include <string>

#include "input/item.hpp"
#include "input/row_identity.hpp"
#include "system/temporary_map.hpp"

namespace cli {

/// Under `--state`, gives each item the id that the state knows it by, and finds those that come twice.
class repeat_finder {
 public:
  /// Rows are known by the columns of `first_header`. Throws `fatal_error` if `header` lacks one of them.
  void identify_rows_by(const std::string& first_header, const std::string& header);

  /// Call for each item, in input order. Gives a fault to a row that only a new column tells from another.
  bool is_repeat(item& input);

  /// Gives a repeat an id of its own, so that the state knows whether its row has been printed.
  void tell_apart(item& repeat);

 private:
  std::optional<row_identity> rows_;  // Only if there are new columns.
  temporary_map seen_;
  temporary_map repeat_counts_;
};

}  // namespace cli
