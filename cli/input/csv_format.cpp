#include "input/csv_format.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::string_view known_delimiters = ",;\t";

std::string list_of_columns(const std::vector<std::string>& cells) {
  constexpr std::size_t longest_list = 2000;
  std::string list;
  for (const std::string& cell : cells) {
    if (trimmed(cell).empty()) continue;
    list += fmt::format("{}'{}'", list.empty() ? "" : ", ", trimmed(cell));
    if (list.size() > longest_list) return list.substr(0, longest_list) + "…";
  }
  return list;
}

}  // namespace

csv_format::csv_format(input_layout layout) : layout_(std::move(layout)) {
  readings_.emplace_back(layout_.usual_delimiter);
  for (const char delimiter : known_delimiters) {
    if (delimiter != layout_.usual_delimiter) readings_.emplace_back(delimiter);
  }
}

std::optional<item> csv_format::take(const input_line& line) {
  if (!columns_) {
    search({line.number, without_byte_order_marks(line.text), line.end});
    return std::nullopt;
  }
  std::optional<csv_row> row = readings_.front().splitter.take(line);
  if (!row || row->is_blank()) return std::nullopt;
  if (row->has == csv_row::flaw::unclosed_quote) refuse_unclosed_quote(row->line);
  item made = columns_->make_item(std::move(*row));
  if (columns_->has_padded_field(made) && !std::exchange(has_noted_padding_, true)) {
    notes_.push_back(
        fmt::format("line {} of {} has a space after a delimiter; such spaces are part of the values",
                    line.number, layout_.name));
  }
  return made;
}

void csv_format::finish() {
  const std::uint64_t open_line = readings_.front().splitter.open_line();
  if (open_line != 0) refuse_unclosed_quote(open_line);
  if (!columns_ && has_text_) refuse_header();
}

std::string csv_format::header() const {
  if (!columns_) return {};
  const csv_row& row = columns_->header();
  const char delimiter = readings_.front().splitter.delimiter();
  const bool shows_delimiter =
      delimiter == ',' || (row.cells.size() > 1 && is_one_of(delimiter, known_delimiters));
  return shows_delimiter ? row.text : fmt::format("sep={}\n{}", delimiter, row.text);
}

// Excel's sep=; line. Saved again, it may be quoted, or padded with delimiters.
bool csv_format::take_delimiter_line(std::string_view text) {
  if (text.starts_with('"')) text.remove_prefix(1);
  if (text.size() < 5 || ascii_lowercase(text.substr(0, 4)) != "sep=") return false;
  const char delimiter = text[4];
  const auto is_padding = [&](char byte) { return byte == delimiter || byte == '"' || byte == ' '; };
  if (is_ascii_alphanumeric(delimiter) || delimiter == '"' ||
      !std::ranges::all_of(text.substr(5), is_padding)) {
    return false;
  }
  readings_.clear();
  readings_.emplace_back(delimiter);
  return true;
}

void csv_format::search(const input_line& line) {
  if (!has_text_) {
    if (take_delimiter_line(line.text)) return;
    if (line.text.find_first_not_of(" \t,;") == std::string_view::npos) return;
  }
  has_text_ = true;
  for (reading& each : readings_) {
    std::optional<csv_row> row = each.splitter.take(line);
    if (row && !row->is_blank() && each.rows_passed < rows_searched) consider(std::move(*row), each);
  }

  if (best_ && best_->fields_held == layout_.fields.size()) {
    // With the wrong delimiter, the first line of a header that spans lines passes for a single cell.
    const auto is_open = [](const reading& each) { return each.splitter.open_line() != 0; };
    const bool may_go_on =
        layout_.fields.empty() && best_->row.cells.size() == 1 && std::ranges::any_of(readings_, is_open);
    if (may_go_on) {
      best_.reset();
    } else {
      adopt_best();
    }
  } else if (std::ranges::all_of(readings_,
                                 [](const reading& each) { return each.rows_passed == rows_searched; })) {
    refuse_header();
  }
}

void csv_format::consider(csv_row row, reading& source) {
  const std::size_t rows_above = source.rows_passed++;
  if (row.has != csv_row::flaw::none || (layout_.fields.empty() && rows_above > 0)) return;
  const auto is_held = [&](const std::string& field) { return !find_columns(row.cells, field).empty(); };
  const auto held = static_cast<std::size_t>(std::ranges::count_if(layout_.fields, is_held));
  if (!best_ || std::pair{held, row.cells.size()} > std::pair{best_->fields_held, best_->row.cells.size()}) {
    best_ = candidate{std::move(row), held, source.splitter.delimiter(), rows_above};
  }
}

void csv_format::adopt_best() {
  readings_.remove_if([&](const reading& each) { return each.splitter.delimiter() != best_->delimiter; });
  if (best_->rows_above > 0) {
    notes_.push_back(fmt::format("skipped {} {} above the header, which is line {} of {}", best_->rows_above,
                                 best_->rows_above == 1 ? "row" : "rows", best_->row.line, layout_.name));
  }
  columns_.emplace(std::move(best_->row), layout_.fields, layout_.name);
}

void csv_format::refuse_header() const {
  if (!best_) throw fatal_error(exit_code::bad_usage, layout_.name + " has no CSV header; check its quotes");
  const auto missing = std::ranges::find_if(layout_.fields, [&](const std::string& field) {
    return find_columns(best_->row.cells, field).empty();
  });
  throw fatal_error(exit_code::bad_usage,
                    fmt::format("{} has no column '{}' in its first {} rows; line {} has {}", layout_.name,
                                *missing, rows_searched, best_->row.line, list_of_columns(best_->row.cells)));
}

// No guess at where the next row begins is safe: the lines of a cell could run as items.
void csv_format::refuse_unclosed_quote(std::uint64_t line) const {
  refuse_line(line, layout_.name, "begins a row in which a quote is not properly closed within 1 MiB");
}

}  // namespace cli
