#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <csv.h>

#include "input/line_splitter.hpp"

namespace cli {

struct csv_row {
  /// Whether it has nothing but spaces and tabs in its cells.
  [[nodiscard]] bool is_blank() const;

  enum class flaw : std::uint8_t { none, text_after_quote, unclosed_quote };

  std::uint64_t line = 0;  // Its first.
  std::string text;
  std::vector<std::string> cells;
  flaw has = flaw::none;
};

/// Makes rows of lines, with libcsv.
class csv_splitter {
 public:
  explicit csv_splitter(char delimiter);
  csv_splitter(const csv_splitter&) = delete;
  csv_splitter& operator=(const csv_splitter&) = delete;
  ~csv_splitter() { csv_free(&parser_); }

  /// Empty if a quoted cell goes on. A row that spans lines and then goes wrong has an unclosed quote.
  std::optional<csv_row> take(const input_line& line);

  [[nodiscard]] char delimiter() const noexcept { return delimiter_; }
  /// The first line of the row that goes on, or 0.
  [[nodiscard]] std::uint64_t open_line() const noexcept { return row_.line; }

 private:
  std::size_t parse(std::string_view bytes);
  bool parse_with_bare_quotes(std::string_view bytes);
  csv_row give_up(csv_row::flaw cause);

  char delimiter_;
  csv_parser parser_{};
  csv_row row_;
  bool is_row_complete_ = false;
};

}  // namespace cli
