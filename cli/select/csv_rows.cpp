#include "select/csv_rows.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include <fmt/core.h>

#include "input/input_errors.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

// With their full-width forms, which spreadsheets in East Asia take for the same.
constexpr std::array<std::string_view, 8> formula_signs{"=", "+", "-", "@", "＝", "＋", "－", "＠"};

bool is_negative_number(std::string_view text) {
  const std::optional<json_value> json = json_value::try_parse(text);
  return json && json->kind() == json_kind::number && is_ascii_digit(text.back());
}

}  // namespace

std::string without_formula(std::string text) {
  // Some spreadsheets skip spaces and control characters before the sign.
  const auto first =
      std::ranges::find_if(text, [](char byte) { return byte != ' ' && !is_ascii_control(byte); });
  const std::string_view start{first, text.end()};
  const bool has_sign =
      std::ranges::any_of(formula_signs, [&](std::string_view sign) { return start.starts_with(sign); });
  if (has_sign && !is_negative_number(start)) text.insert(0, 1, '\'');
  return text;
}

std::string csv_rows::begin(const input_start& start) {
  input_.emplace(start);
  unique_names names;
  for (const std::string& name : input_->names()) names.add(std::string{trimmed(name)});
  std::vector<std::string> added = values_.names();
  for (std::string& name : added) name = names.add(name);
  // Excel reads UTF-8 only after a byte-order mark.
  return fmt::format("{}{}{}{}\n", start.has_byte_order_mark ? byte_order_mark : "", written(input_->names()),
                     written(added), names.add("error"));
}

spool csv_rows::rows(const item& input, const attempt& made) {
  const std::string own_cells = written(input_->cells(input));
  spool all;
  values_.for_each_row(made, [&](std::span<const field_value> values) {
    std::string row = own_cells;
    for (const field_value& value : values) {
      if (value.type != value_type::null) row += cell(without_formula(value.text));
      row += input_->delimiter();
    }
    all.append(row += '\n');
  });
  return all;
}

std::string csv_rows::failure_row(const item& input, std::string_view error) {
  return fmt::format("{}{}{}\n", written(input_->cells(input)),
                     std::string(values_.names().size(), input_->delimiter()),
                     cell(without_formula(as_valid_utf8(std::string{error}))));
}

std::vector<std::string> csv_rows::closing_notes() const {
  std::vector<std::string> notes = values_.notes();
  if (input_ && input_->key_left_out()) {
    notes.push_back(
        fmt::format("the table has the first item's fields, and so leaves out '{}' of a later one",
                    excerpt(*input_->key_left_out())));
  }
  return notes;
}

std::string csv_rows::written(std::span<const std::string> cells) const {
  std::string row;
  for (const std::string& text : cells) row.append(cell(text)).push_back(input_->delimiter());
  return row;
}

// A spreadsheet may split at any of the usual delimiters, and many refuse a file with a NUL byte.
std::string csv_rows::cell(std::string_view text) const {
  std::string safe{text};
  if (text.find('\0') != std::string_view::npos) {
    safe.clear();
    for (const char byte : text) safe += byte == '\0' ? "\uFFFD" : std::string(1, byte);
  }
  const bool needs_quotes = safe.find_first_of(",;\t\"\r\n") != std::string::npos ||
                            is_one_of(input_->delimiter(), safe) || trimmed(safe).size() != safe.size();
  return needs_quotes ? csv_quoted(safe) : safe;
}

}  // namespace cli
