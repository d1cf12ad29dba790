#include "input/jsonl_format.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "input/json_fields.hpp"
#include "input/text.hpp"

namespace cli {

std::optional<item> jsonl_format::take(const input_line& line) {
  const std::string_view text = without_byte_order_marks(line.text);
  if (trimmed(text).empty()) return std::nullopt;
  const bool is_first = std::exchange(is_first_, false);

  item found{.text = std::string{text}, .type = value_type::other_json};
  try {
    found.fields = json_fields(text, layout_.fields);
  } catch (const item_error& cause) {
    if (is_first) refuse_a_json_document(line.number, trimmed(text));
    found.fault = fmt::format("line {} {}", line.number, cause.what());
  }
  return found;
}

// Read line by line, it would fail as many items, and pieces of it might even run.
void jsonl_format::refuse_a_json_document(std::uint64_t number, std::string_view bad_first_line) const {
  const bool goes_on = is_one_of(bad_first_line.back(), "[{,");
  const auto is_index = [](const std::string& path) { return is_ascii_digit(path.front()); };
  const bool wants_objects = !layout_.fields.empty() && std::ranges::none_of(layout_.fields, is_index);
  if (bad_first_line.starts_with('[') && (goes_on || wants_objects)) {
    refuse_line(number, layout_.name, "begins a JSON array, not JSON Lines; convert it with jq -c '.[]'");
  }
  if (bad_first_line.starts_with('{') && goes_on && !bad_first_line.ends_with("},")) {
    refuse_line(number, layout_.name,
                "begins JSON that spans lines, not JSON Lines; convert it with jq -c .");
  }
}

}  // namespace cli
