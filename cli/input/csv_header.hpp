#pragma once

#include <cstddef>
#include <list>
#include <optional>
#include <string>
#include <string_view>

#include "input/csv_splitter.hpp"
#include "input/input_layout.hpp"

namespace cli {

struct csv_header {
  /// The header as text that `read_header` turns back into it.
  [[nodiscard]] std::string printed() const;

  csv_row row;
  csv_dialect dialect;
  std::size_t rows_above = 0;
};

/// Finds a table's header and delimiter, by reading its first lines with every delimiter at once.
class csv_header_search {
 public:
  explicit csv_header_search(const input_layout& layout);

  /// Returns the header once it is found. Throws `fatal_error` if the first rows have none.
  std::optional<csv_header> take(const input_record& line);
  /// At the end of input that had no header. Throws `fatal_error` unless the input was blank.
  void finish() const;

  /// For `--columns`: the header that the names make, if this line is the table's first row.
  std::optional<csv_header> take_without_header(const input_record& line, const std::string& columns);

 private:
  struct attempt {
    explicit attempt(char delimiter) : splitter({delimiter, true}) {}

    csv_splitter splitter;
    std::size_t rows = 0;
  };

  bool skip_preamble(std::string_view text);
  csv_dialect dialect_of_first_row(const input_record& line, std::size_t names);
  void consider(csv_row row, attempt& source);
  [[noreturn]] void refuse() const;

  const input_layout* layout_;
  std::list<attempt> attempts_;  // The likeliest delimiter first.
  bool has_text_ = false;
  std::optional<csv_header> best_;
  std::size_t fields_in_best_ = 0;
};

/// Empty if the text is no header.
std::optional<csv_header> read_header(std::string_view printed);

}  // namespace cli
