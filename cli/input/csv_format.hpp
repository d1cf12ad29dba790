#pragma once

#include <cstddef>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "input/csv_columns.hpp"
#include "input/csv_splitter.hpp"
#include "input/item_format.hpp"

namespace cli {

/// Finds the header and the delimiter, by reading with every delimiter at once, and then gives the rows.
class csv_format final : public item_format {
 public:
  static constexpr std::size_t rows_searched = 20;

  explicit csv_format(input_layout layout);

  std::optional<item> take(const input_line& line) override;
  void finish() override;

  [[nodiscard]] std::string header() const override;
  std::vector<std::string> take_notes() override { return std::exchange(notes_, {}); }

 private:
  struct reading {
    explicit reading(char delimiter) : splitter(delimiter) {}

    csv_splitter splitter;
    std::size_t rows_passed = 0;
  };

  /// A row that might be the header.
  struct candidate {
    csv_row row;
    std::size_t fields_held = 0;
    char delimiter = ',';
    std::size_t rows_above = 0;
  };

  bool take_delimiter_line(std::string_view text);
  void search(const input_line& line);
  void consider(csv_row row, reading& source);
  void adopt_best();
  [[noreturn]] void refuse_header() const;
  [[noreturn]] void refuse_unclosed_quote(std::uint64_t line) const;

  input_layout layout_;
  std::list<reading> readings_;  // The likeliest first. Only one is left once the header is found.
  bool has_text_ = false;
  bool has_noted_padding_ = false;
  std::optional<candidate> best_;
  std::optional<csv_columns> columns_;
  std::vector<std::string> notes_;
};

}  // namespace cli
