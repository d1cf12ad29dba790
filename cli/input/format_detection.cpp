#include "input/format_detection.hpp"

#include <algorithm>
#include <cstddef>
#include <string>

#include "input/csv_columns.hpp"
#include "input/csv_splitter.hpp"
#include "input/json_syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

std::string_view from_first_text(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), text.size()));
}

// Empty until the line is whole.
std::optional<std::string_view> first_line(std::string_view text, bool is_all) {
  const std::size_t end = text.find_first_of("\r\n");
  if (end == std::string_view::npos && !is_all) return std::nullopt;
  return trimmed(text.substr(0, end));
}

// A line of JSON Lines that was cut short seldom ends like this, and pretty-printed JSON always does.
bool begins_multiline_json(std::string_view line) {
  if (line.size() > longest_item) return line.starts_with('[');
  return is_one_of(line.back(), "[{,") && check_json(line) == json_syntax::unfinished;
}

bool names_indices(const input_layout& layout) {
  return std::ranges::any_of(layout.fields, [](const std::string& path) { return is_ascii_digit(path[0]); });
}

bool names_keys(const input_layout& layout) { return !layout.fields.empty() && !names_indices(layout); }

bool has_a_named_column(const input_layout& layout, std::string_view line) {
  return std::ranges::any_of(known_delimiters, [&](char delimiter) {
    return count_named_columns(split_row(line, {delimiter, true}), layout.fields) > 0;
  });
}

// For input that begins with a bracket or a brace. `otherwise` is the answer if it is not JSON after all.
std::optional<input_format> detect_json(const input_layout& layout, std::string_view text, bool is_all,
                                        input_format otherwise) {
  const std::optional<input_format> stated = layout.format ? layout.format : layout.format_by_name;
  const bool is_array = text.starts_with('[');
  const std::string_view inside = from_first_text(text.substr(1));
  // These need not wait for the end of the line, which may be the end of the input.
  if (is_array && stated == input_format::json && !names_indices(layout)) return input_format::json;
  if (is_array && names_keys(layout) && inside.starts_with('{')) return input_format::json;

  const std::optional<std::string_view> line = first_line(text, is_all);
  if (!line) return std::nullopt;
  if (begins_multiline_json(*line)) return input_format::json;
  if (!is_array) return layout.format == input_format::json ? input_format::json : otherwise;
  if (layout.fields.empty() || check_json(*line) != json_syntax::valid) return otherwise;
  // With {.0}, [1,2] is one row, and [[1,2],[3,4]] is two.
  const bool has_rows = names_keys(layout) || (stated != input_format::jsonl && inside.starts_with('['));
  return has_rows ? input_format::json : input_format::jsonl;
}

// For input that has fields, by the first line that is a header or a JSON object.
std::optional<input_format> detect_records(const input_layout& layout, std::string_view text, bool is_all) {
  for (std::size_t rows = 0; rows < rows_searched; ++rows) {
    text = from_first_text(text);
    const std::optional<std::string_view> line = first_line(text, is_all);
    if (!line) return std::nullopt;
    if (line->starts_with('{') && from_first_text(line->substr(1)).find_first_of("\"}") == 0) {
      return input_format::jsonl;
    }
    // Text above an array is a mistake, which only the JSON reader can name.
    if (rows > 0 && (*line == "[" || *line == "{" || line->starts_with("[{"))) return input_format::json;
    if (line->starts_with("sep=") || has_a_named_column(layout, *line)) return input_format::csv;
    // A plain list must start at once, so only its first line is looked at.
    if (layout.fields_may_be_text) return input_format::lines;
    text.remove_prefix(line->size());
  }
  return input_format::csv;
}

}  // namespace

std::optional<input_format> detect_format(const input_layout& layout, std::string_view start, bool is_all) {
  const std::optional<input_format> stated = layout.format ? layout.format : layout.format_by_name;
  const bool is_json = stated == input_format::json || stated == input_format::jsonl;
  if (stated && !is_json) return layout.format || !layout.fields.empty() ? stated : input_format::lines;

  const std::string_view text = from_first_text(start);
  if (text.empty() && !is_all) return std::nullopt;
  const bool is_plain_list = layout.fields.empty() && !layout.format && stated != input_format::json;
  if (text.starts_with('[') || text.starts_with('{')) {
    const input_format otherwise = is_json && !is_plain_list ? input_format::jsonl : input_format::lines;
    const std::optional<input_format> found = detect_json(layout, text, is_all, otherwise);
    if (found != input_format::lines) return found;
  }
  if (is_plain_list) return input_format::lines;
  return is_json ? stated : detect_records(layout, text, is_all);
}

}  // namespace cli
