#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "input/input_start.hpp"
#include "input/item.hpp"
#include "output/attempt.hpp"

namespace cli {

/// `--select` and `--format csv`: what is printed in place of an item's own output. Every text ends in a
/// newline, or is empty. Used from the event loop's thread.
class row_format {
 public:
  virtual ~row_format() = default;

  /// Called once, when the first item has been read or the input has ended. Gives the line that begins the
  /// output. Throws `fatal_error`.
  [[nodiscard]] virtual std::string begin(const input_start& start) = 0;

  /// The rows for a successful attempt, or for one page. Throws `item_error` to fail the item.
  [[nodiscard]] virtual spool rows(const item& input, const attempt& made) = 0;

  /// The row for an item that has failed.
  [[nodiscard]] virtual std::string failure_row(const item& input, std::string_view error) = 0;

  /// Whether `rows` reads `attempt::headers`.
  [[nodiscard]] virtual bool needs_headers() const = 0;

  /// Whether a repeated item, which a state runs only once, gets the first one's rows again.
  [[nodiscard]] virtual bool has_row_for_each_item() const = 0;

  /// For standard error at the end of the run, such as that no reply had a selected path.
  [[nodiscard]] virtual std::vector<std::string> closing_notes() const = 0;
};

}  // namespace cli
