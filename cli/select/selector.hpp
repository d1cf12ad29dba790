#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/item.hpp"
#include "input/json_path.hpp"
#include "output/attempt.hpp"
#include "select/selection.hpp"

namespace cli {

/// Takes the selected values from a reply or a command's output.
class selector {
 public:
  /// Gets a value for each selection. One that is missing is null.
  using row_visitor = std::function<void(std::span<const field_value>)>;

  /// With `has_elements`, an attempt's output is the lines of `--each`. `noun` is "reply" or "output".
  selector(std::vector<selection> selections, bool has_elements, std::string noun);

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool needs_headers() const noexcept { return needs_headers_; }
  [[nodiscard]] bool has_elements() const noexcept { return has_elements_; }

  /// Visits one row, or one for each element. Throws `item_error` if a path is selected from what is not
  /// JSON.
  void for_each_row(const attempt& made, const row_visitor& visit);

  /// Names the selections that no row had, which are probably mistyped.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  struct column {
    selection wanted;
    json_path path;
    bool was_found = false;
  };

  std::vector<field_value> select(const attempt& made, const std::optional<json_value>& root);
  [[nodiscard]] std::optional<field_value> find(const column& each, const attempt& made,
                                                const std::optional<json_value>& root) const;
  [[nodiscard]] std::string text_of(const spool& output) const;

  std::vector<column> columns_;
  bool has_elements_;
  std::string noun_;
  bool needs_json_ = false;
  bool needs_headers_ = false;
  bool has_rows_ = false;
};

}  // namespace cli
