#include "input/csv_header.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/csv_columns.hpp"
#include "input/input_errors.hpp"
#include "input/line_splitter.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

std::string list_of_columns(const std::vector<std::string>& cells) {
  std::string list;
  for (const std::string& cell : cells) {
    if (!trimmed(cell).empty()) list += fmt::format("{}'{}'", list.empty() ? "" : ", ", trimmed(cell));
  }
  return excerpt(list, 2000);
}

// Excel's sep=; line. Saved again, it may be quoted, or padded with delimiters.
std::optional<char> stated_delimiter(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || ascii_lowercase(line.substr(0, 4)) != "sep=") return std::nullopt;
  const char delimiter = line[4];
  const auto is_padding = [&](char byte) { return byte == delimiter || byte == '"' || byte == ' '; };
  const bool is_usable = !is_ascii_alphanumeric(delimiter) && delimiter != '"';
  return is_usable && std::ranges::all_of(line.substr(5), is_padding) ? std::optional{delimiter}
                                                                      : std::nullopt;
}

// Whether the row, read with trimming, was typed as "a, b". If so, the spaces are layout in every row.
bool is_padded(const csv_row& row) {
  if (row.raw_cells.empty()) return true;  // Without trimming, its quotes make no sense.
  for (std::size_t at = 1; at < row.cells.size(); ++at) {
    if (row.raw_cells[at].starts_with(' ') && !row.cells[at].starts_with(' ')) return true;
  }
  return false;
}

// A pipe is often just text, so it is the delimiter only if no other finds the columns.
auto rank(const csv_header& header, std::size_t fields) {
  return std::tuple{fields, fields == 0 || header.dialect.delimiter != '|', header.row.cells.size()};
}

}  // namespace

std::string csv_header::printed() const {
  const std::optional<csv_header> again = read_header(row.text);
  const bool shows_delimiter = again && again->dialect.delimiter == dialect.delimiter;
  return shows_delimiter ? row.text : fmt::format("sep={}\n{}", dialect.delimiter, row.text);
}

csv_header_search::csv_header_search(const input_layout& layout) : layout_(&layout) {
  attempts_.emplace_back(layout.usual_delimiter);
  for (const char delimiter : known_delimiters) {
    const bool has_names_to_find = !layout.fields.empty() || layout.columns;
    if (delimiter != layout.usual_delimiter && (delimiter != '|' || has_names_to_find)) {
      attempts_.emplace_back(delimiter);
    }
  }
}

bool csv_header_search::skip_preamble(std::string_view text) {
  if (has_text_) return false;
  if (const std::optional<char> delimiter = stated_delimiter(text)) {
    attempts_.clear();
    attempts_.emplace_back(*delimiter);
    return true;
  }
  has_text_ = text.find_first_not_of(" \t,;") != std::string_view::npos;
  return !has_text_;
}

std::optional<csv_header> csv_header_search::take(const input_record& line) {
  const std::string_view text = without_byte_order_marks(line.text);
  if (skip_preamble(text)) return std::nullopt;
  for (attempt& each : attempts_) {
    std::optional<csv_row> row = each.splitter.take({line.line, text, line.line_end});
    if (row && !row->is_blank() && each.rows < rows_searched) consider(std::move(*row), each);
  }

  if (!best_ || fields_in_best_ < layout_->fields.size()) {
    if (std::ranges::all_of(attempts_, [](const attempt& each) { return each.rows == rows_searched; })) {
      refuse();
    }
    return std::nullopt;
  }
  // With the wrong delimiter, the first line of a header that spans lines passes for a single cell.
  const auto is_open = [](const attempt& each) { return each.splitter.is_open(); };
  if (layout_->fields.empty() && best_->row.cells.size() == 1 && std::ranges::any_of(attempts_, is_open)) {
    best_.reset();
  }
  return best_;
}

void csv_header_search::consider(csv_row row, attempt& source) {
  const std::size_t rows_above = source.rows++;
  if (row.has != csv_row::flaw::none || (layout_->fields.empty() && rows_above > 0)) return;
  const std::size_t fields = count_named_columns(row.cells, layout_->fields);
  const csv_dialect dialect{source.splitter.dialect().delimiter, is_padded(row)};
  csv_header candidate{std::move(row), dialect, rows_above};
  if (best_ && rank(candidate, fields) <= rank(*best_, fields_in_best_)) return;
  best_ = std::move(candidate);
  fields_in_best_ = fields;
}

std::optional<csv_header> csv_header_search::take_without_header(const input_record& line,
                                                                 const std::string& columns) {
  const std::string_view text = without_byte_order_marks(line.text);
  if (skip_preamble(text)) return std::nullopt;
  csv_header header{{.text = {}, .cells = split_row(columns, {',', true})}, {}};

  header.dialect = dialect_of_first_row({line.line, text, "\n"}, header.row.cells.size());

  for (const std::string& name : header.row.cells) {
    if (&name != header.row.cells.data()) header.row.text += header.dialect.delimiter;
    if (&name != header.row.cells.data() && header.dialect.trims_spaces) header.row.text += ' ';
    const bool needs_quotes = name.find_first_of({header.dialect.delimiter, '"', '\n'}) != std::string::npos;
    header.row.text += needs_quotes ? csv_quoted(name) : name;
  }
  return header;
}

// The delimiter that gives a cell for each name, or else most cells. Stray quotes speak against one, and so
// does a space after it, as in "Lee, Ann".
csv_dialect csv_header_search::dialect_of_first_row(const input_record& line, std::size_t names) {
  csv_dialect chosen{attempts_.front().splitter.dialect().delimiter};
  if (names == 1) return chosen;
  std::tuple<bool, std::size_t, bool, bool> best{};
  bool is_tie = false;
  for (attempt& each : attempts_) {
    std::optional<csv_row> row = each.splitter.take(line);
    if (!row) row = each.splitter.take({line.line, "\"", "\n"});  // Closes a cell that spans lines.
    if (!row || row->has != csv_row::flaw::none || row->cells.size() == 1) continue;
    const auto has_quote = [](const std::string& cell) { return cell.find('"') != std::string::npos; };
    const std::tuple fit{row->cells.size() == names, row->cells.size(),
                         std::ranges::none_of(row->cells, has_quote), !is_padded(*row)};
    if (fit < best) continue;
    is_tie = fit == best;
    if (!is_tie) chosen = {each.splitter.dialect().delimiter, is_padded(*row)};
    best = fit;
  }
  const bool is_tsv_file = layout_->usual_delimiter == '\t' && chosen.delimiter == '\t';
  if (is_tie && !is_tsv_file) {
    refuse_line(line.line, layout_->name, "fits more than one delimiter; put a line such as sep=; above it");
  }
  return chosen;
}

void csv_header_search::finish() const {
  if (has_text_) refuse();
}

void csv_header_search::refuse() const {
  if (!best_ && layout_->fields.empty()) {
    throw fatal_error(exit_code::bad_usage, layout_->name + " has no CSV header; check its quotes");
  }
  const std::string& missing = *std::ranges::find_if(layout_->fields, [&](const std::string& field) {
    return !best_ || find_columns(best_->row.cells, field).empty();
  });
  std::string message =
      fmt::format("{} has no column '{}' in its first {} rows; ", layout_->name, missing, rows_searched);
  if (!best_) {
    message += "check its quotes";
  } else if (!is_utf8(best_->row.text)) {
    message += fmt::format("line {} {}", best_->row.line, not_utf8);
  } else {
    message += fmt::format("line {} has {}", best_->row.line, list_of_columns(best_->row.cells));
    if (fields_in_best_ == 0) message += "; if there is no header, name the columns with --columns";
  }
  refuse_missing_field(*layout_, missing, std::move(message));
}

std::optional<csv_header> read_header(std::string_view printed) try {
  const input_layout layout{"the header", input_format::csv};
  csv_header_search search{layout};
  line_splitter lines{input_format::csv, layout.name};
  lines.supply(fmt::format("{}\n", printed));
  while (const std::optional<input_record> line = lines.next()) {
    if (std::optional<csv_header> found = search.take(*line)) return found;
  }
  return std::nullopt;
} catch (const fatal_error&) {
  return std::nullopt;
}

}  // namespace cli
