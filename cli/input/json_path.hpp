#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "input/json_value.hpp"

namespace cli {

/// A place in a JSON value: `.` is all of it, `.user.id` a member, and `.tags.0` or `.tags[0]` an element. A
/// negative index counts from the end. A key may itself have dots.
class json_path {
 public:
  struct matches {
    std::optional<json_value> last;
    std::size_t count = 0;  // More than one if a key is repeated.
  };

  /// `text` begins with its dot.
  explicit json_path(std::string text) : text_(std::move(text)) {}
  /// For a path that the user gave to `flag`. Throws `fatal_error` if it is none, or is a query for jq.
  static json_path from_flag(std::string_view flag, std::string_view text);

  [[nodiscard]] const std::string& text() const noexcept { return text_; }
  /// The last key, with any indices after it: `name` for `.company.name`, and `tags.0` for `.tags.0`.
  [[nodiscard]] std::string last_part() const;

  /// Of a repeated key it gives the last, as most readers of JSON do.
  [[nodiscard]] std::optional<json_value> find(json_value root) const { return find_all(root).last; }
  [[nodiscard]] matches find_all(json_value root) const;

  /// The text of `root` with `json` at this path. Members that are missing are added. Throws `item_error` if
  /// the path leads through a value that is neither an object nor null.
  [[nodiscard]] std::string set(json_value root, std::string_view json) const;

 private:
  std::string text_;
};

}  // namespace cli
