#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <csv.h>

#include "input/record_splitter.hpp"

namespace cli {

inline constexpr std::string_view known_delimiters = ",;\t|";

struct csv_dialect {
  char delimiter = ',';
  bool trims_spaces = false;  // Those around a cell, outside its quotes.
};

struct csv_row {
  enum class flaw : std::uint8_t { none, text_after_quote, unclosed_quote };

  /// Whether it has nothing but spaces and tabs in its cells.
  [[nodiscard]] bool is_blank() const;
  /// The cells that its id is made of.
  [[nodiscard]] const std::vector<std::string>& id_cells() const {
    return raw_cells.empty() ? cells : raw_cells;
  }

  std::uint64_t line = 0;  // Its first.
  std::string text;
  std::vector<std::string> cells{};
  /// The cells with no spaces trimmed and with LF for CRLF, if that makes a difference.
  std::vector<std::string> raw_cells{};
  flaw has = flaw::none;
};

/// Makes rows of lines, with libcsv.
class csv_splitter {
 public:
  explicit csv_splitter(csv_dialect dialect);
  csv_splitter(const csv_splitter&) = delete;
  csv_splitter& operator=(const csv_splitter&) = delete;
  ~csv_splitter() { csv_free(&parser_); }

  /// Empty while a quoted cell is open. A row that spans lines and then goes wrong has an unclosed quote.
  std::optional<csv_row> take(const input_record& line);
  /// At the end of the input: the row whose quote is still open, if there is one.
  std::optional<csv_row> finish();
  /// The cells of one whole row, or none if its quotes are wrong.
  std::vector<std::string> split(std::string_view row);

  [[nodiscard]] const csv_dialect& dialect() const noexcept { return dialect_; }
  [[nodiscard]] bool is_open() const noexcept { return row_.line != 0; }

 private:
  std::size_t parse(std::string_view bytes);
  bool parse_with_bare_quotes(std::string_view bytes);
  csv_row complete_row();
  csv_row give_up(csv_row::flaw cause);

  csv_dialect dialect_;
  csv_parser parser_{};
  csv_row row_;
  std::string exact_text_;  // The finished lines of an open row, with their own line ends.
  bool is_row_complete_ = false;
  bool rows_end_in_crlf_ = false;
};

/// The cells of one whole row, or none if its quotes are wrong.
inline std::vector<std::string> split_row(std::string_view row, csv_dialect dialect) {
  return csv_splitter{dialect}.split(row);
}

/// The cell in quotes, as CSV writes it.
std::string csv_quoted(std::string_view cell);

}  // namespace cli
