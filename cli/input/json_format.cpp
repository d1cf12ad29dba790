#include "input/json_format.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>

#include <fmt/core.h>

#include "input/input_errors.hpp"
#include "input/json_path.hpp"
#include "input/json_syntax.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

field_value read_field(json_value row, const std::string& field) {
  const auto [found, count] = json_path{'.' + field}.find_all(row);
  if (!found) throw item_error("has no field " + field);
  if (count > 1) throw item_error(fmt::format("has the field {} twice", field));
  found->require_exact();
  if (found->kind() == json_kind::string) return {found->text(), value_type::string};
  return {found->json(), found->kind() == json_kind::null ? value_type::null : value_type::other_json};
}

}  // namespace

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
  const std::optional<json_value> row = json_value::try_parse(text);
  if (!row) return;
  has_valid_row_ = true;
  std::erase_if(unseen_fields_,
                [&](const std::string& field) { return json_path{'.' + field}.find(*row).has_value(); });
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
    const json_value row = json_value::parse(text);
    for (const std::string& field : layout_.fields) made.fields.push_back(read_field(row, field));
    read_value(row, made);
  } catch (const item_error& cause) {
    made.fields.clear();
    made.fault = is_line_by_line_ ? fmt::format("line {} {}", line, cause.what())
                                  : fmt::format("item {}, on line {}, {}", items_, line, cause.what());
  }
  return made;
}

// Sets what `{}` stands for.
void json_format::read_value(json_value row, item& made) const {
  if (layout_.uses_item && !is_utf8(made.text)) throw item_error(std::string{not_utf8});
  if (layout_.uses_item || layout_.fields.empty()) require_json(made.text, json_dialect::strict);
  if (row.kind() == json_kind::null) made.type = value_type::null;
  if (row.kind() != json_kind::string) return;

  row.require_exact();
  const std::string& value = made.value.emplace(row.text());
  made.type = value_type::string;
  // `weir status --failed` prints the text, and an array of strings should come back as a plain list.
  const bool fits_a_line = !trimmed(value).empty() && std::ranges::none_of(value, is_ascii_control);
  if (!is_line_by_line_ && fits_a_line) made.text = value;
}

}  // namespace cli
