#include "input/json_format.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>

#include <fmt/core.h>

#include "input/input_errors.hpp"
#include "input/json_fields.hpp"
#include "input/text.hpp"

namespace cli {

json_format::json_format(input_layout layout, input_format format)
    : layout_(std::move(layout)), is_line_by_line_(format == input_format::jsonl) {
  if (!layout_.format) unseen_fields_ = layout_.fields;
}

void json_format::take(const input_record& record, format_output& out) {
  const std::string_view text = without_byte_order_marks(record.text);
  if (trimmed(text).empty()) return;
  if (unseen_fields_.empty()) {
    out.items.push_back(make_item(record.line, text));
    return;
  }
  held_.emplace_back(record.line, text);
  search(text);
  if (unseen_fields_.empty() || held_.size() == rows_searched) end_search(out);
}

void json_format::search(std::string_view text) {
  const bool is_valid = check_json(text) == json_syntax::valid;
  has_valid_row_ = has_valid_row_ || is_valid;
  std::erase_if(unseen_fields_, [&](const std::string& field) {
    try {
      return json_fields(text, {&field, 1}).front().has_value();
    } catch (const item_error&) {
      return is_valid;  // Then the field is there, with a value that will fail its item.
    }
  });
}

void json_format::end_search(format_output& out) {
  const std::vector<std::string> unseen = std::exchange(unseen_fields_, {});
  if (layout_.fields_may_be_text && unseen.size() == layout_.fields.size()) {
    layout_.fields.clear();
  } else if (!unseen.empty() && has_valid_row_) {
    refuse_missing_field(
        layout_, unseen.front(),
        fmt::format("{} has no field '{}' in its first {} items, which begin with {}; "
                    "if only later ones have it, use --from {}",
                    layout_.name, unseen.front(), rows_searched, excerpt(held_.front().second, 200),
                    is_line_by_line_ ? "jsonl" : "json"));
  }
  for (const auto& [line, text] : std::exchange(held_, {})) out.items.push_back(make_item(line, text));
}

item json_format::make_item(std::uint64_t line, std::string_view text) {
  ++items_;
  item made{.text = std::string{text}, .type = value_type::other_json};
  try {
    for (std::optional<field_value>& found : json_fields(text, layout_.fields)) {
      if (!found) throw item_error("has no field " + layout_.fields[made.fields.size()]);
      made.fields.push_back(std::move(*found));
    }
    read_value(made);
  } catch (const item_error& cause) {
    made.fields.clear();
    made.fault = is_line_by_line_ ? fmt::format("line {} {}", line, cause.what())
                                  : fmt::format("item {}, on line {}, {}", items_, line, cause.what());
  }
  return made;
}

// Sets what `{}` stands for.
void json_format::read_value(item& made) const {
  if (layout_.uses_item && !is_utf8(made.text)) throw item_error(std::string{not_utf8});
  if (layout_.uses_item && !layout_.fields.empty()) {
    json_fields(made.text, {});  // Now all of it must be JSON.
  }
  const std::string_view all = made.text;
  const std::size_t first = all.find_first_not_of(json_spaces);
  const std::string_view text = all.substr(first, all.find_last_not_of(json_spaces) + 1 - first);
  if (text == "null") made.type = value_type::null;
  if (!text.starts_with('"')) return;

  const std::string& value = made.value.emplace(json_string_text(text));
  made.type = value_type::string;
  // `weir status --failed` prints the text, and an array of strings should come back as a plain list.
  const bool fits_a_line = !trimmed(value).empty() && std::ranges::none_of(value, is_ascii_control);
  if (!is_line_by_line_ && fits_a_line) made.text = value;
}

}  // namespace cli
