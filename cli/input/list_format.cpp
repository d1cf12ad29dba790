#include "input/list_format.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "input/csv_splitter.hpp"
#include "input/input_errors.hpp"
#include "input/json_syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

// The cells that are not blank, under the delimiter that gives most.
std::vector<std::string> likely_cells(std::string_view line) {
  std::vector<std::string> most{std::string{line}};
  for (const char delimiter : known_delimiters) {
    std::vector<std::string> cells = split_row(line, {delimiter, true});
    if (cells.size() >= most.size()) most = std::move(cells);
  }
  std::erase(most, "");
  return most;
}

// A URL, an address, a number or a code: nothing that a column would be called.
bool looks_like_data(std::string_view cell) {
  if (cell.find("://") != std::string_view::npos || cell.find('@') != std::string_view::npos) return true;
  const auto digits = std::ranges::count_if(cell, is_ascii_digit);
  const auto letters = std::ranges::count_if(cell, is_ascii_alphanumeric) - digits;
  return cell.find(' ') == std::string_view::npos && (digits > letters || digits >= 5);
}

bool is_usual_column_name(std::string_view cell) {
  constexpr std::array names{"id", "ids", "uuid", "guid", "sku", "isbn", "url", "urls", "link", "email"};
  const std::string name = ascii_lowercase(cell.substr(cell.find_last_of("_ ") + 1));
  return cell.find('/') == std::string_view::npos &&
         (std::ranges::find(names, name) != names.end() || cell.ends_with("Id"));
}

bool looks_like_header(std::string_view line) {
  const std::vector<std::string> cells = likely_cells(line);
  return std::ranges::any_of(cells, is_usual_column_name) && std::ranges::none_of(cells, looks_like_data);
}

bool is_json_that_begins(char bracket, std::string_view line) {
  return line.starts_with(bracket) && check_json(line) == json_syntax::valid;
}

}  // namespace

void list_format::take(const input_record& record, format_output& out) {
  if (layout_.format == input_format::null_separated) {
    out.items.push_back({.text = std::string{record.text}, .is_url = layout_.is_url_list});
    return;
  }
  std::string_view text = without_byte_order_marks(record.text);
  if (layout_.is_url_list) text = trimmed(text);
  if (trimmed(text).empty() || (layout_.is_url_list && text.starts_with('#'))) return;
  if (is_named_as_table() && text.find_first_not_of(" \t,;") == std::string_view::npos) return;

  if (!layout_.format && first_line_ == 0) {
    first_line_ = record.line;
    if (is_named_as_table() && !std::ranges::all_of(likely_cells(text), looks_like_data)) refuse_header(text);
    if (!layout_.format_by_name && (is_json_that_begins('[', text) || looks_like_header(text))) {
      held_ = make_item(record.line, text);
      return;
    }
  }
  if (std::optional<item> first = std::exchange(held_, std::nullopt)) {
    const bool is_header =
        !first->text.starts_with('[') && std::ranges::any_of(likely_cells(text), looks_like_data);
    if (is_header) refuse_header(first->text);
    out.items.push_back(std::move(*first));
  }
  out.items.push_back(make_item(record.line, text));
}

void list_format::finish(format_output& out) {
  if (!held_) return;
  if (is_json_that_begins('[', held_->text)) {
    refuse_line(
        first_line_, layout_.name,
        "is a JSON array; use --from json to make each element an item, or --from lines to make it one");
  }
  out.items.push_back(std::move(*held_));
}

bool list_format::is_named_as_table() const noexcept {
  return !layout_.format && layout_.format_by_name == input_format::csv;
}

item list_format::make_item(std::uint64_t line, std::string_view text) const {
  item made{.text = std::string{text}, .is_url = layout_.is_url_list};
  if (!layout_.format && is_json_that_begins('{', text)) made.type = value_type::other_json;
  if (is_named_as_table()) {
    if (!is_utf8(text)) made.fault = fmt::format("line {} {}", line, not_utf8);
    std::vector<std::string> cells = split_row(text, {layout_.usual_delimiter});
    if (cells.size() == 2 && cells.back().empty()) cells.pop_back();
    if (cells.size() == 1) made.value = std::move(cells.front());
  }
  return made;
}

void list_format::refuse_header(std::string_view text) const {
  const std::vector<std::string> cells = likely_cells(text);
  refuse_line(first_line_, layout_.name,
              fmt::format("may be a header: '{}'. If it is, name a column, as in {}; if it is an item, use "
                          "--from lines",
                          excerpt(text), layout_.spell(cells.empty() ? "name" : excerpt(cells.front()))));
}

}  // namespace cli
