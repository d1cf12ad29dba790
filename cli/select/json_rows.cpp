#include "select/json_rows.hpp"

#include <cstddef>
#include <span>

#include <fmt/core.h>

#include "input/text.hpp"

namespace cli {

std::string json_rows::begin(const input_start& start) {
  input_.emplace(start);
  return {};
}

spool json_rows::rows(const item& input, const attempt& made) {
  unique_names names;
  const std::string beginning = '{' + own_members(input, names);
  std::vector<std::string> keys;
  for (const std::string& wanted : values_.names()) {
    const std::string name = names.add(wanted);
    if (name != wanted) {
      notes_.insert(fmt::format("the name '{}' was taken, so --select used '{}'", wanted, name));
    }
    keys.push_back(json_string(name));
  }

  spool all;
  values_.for_each_row(made, [&](std::span<const field_value> values) {
    std::string line = beginning;
    for (std::size_t at = 0; at < values.size(); ++at) {
      const field_value& value = values[at];
      line += fmt::format("{}:{},", keys[at],
                          value.type == value_type::string ? json_string(value.text) : value.text);
    }
    line.back() = '}';
    all.append(line += '\n');
  });
  return all;
}

std::string json_rows::own_members(const item& input, unique_names& names) {
  std::string members;
  const auto add = [&](const std::string& name, const std::string& json) {
    members += fmt::format("{}:{},", string_of(names.add(name)), json);
  };
  if (input_->is_table()) {
    const std::vector<std::string> cells = input_->cells(input);
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const std::string name{trimmed(input_->names()[at])};
      if (name.empty() && cells[at].empty()) continue;
      add(name.empty() ? fmt::format("column_{}", at + 1) : name, string_of(cells[at]));
    }
  } else if (const std::optional<json_value> json = as_json(input);
             json && json->kind() == json_kind::object) {
    json_value::children fields{*json};
    while (const std::optional<json_value> field = fields.next()) add(fields.key().text(), field->json());
  } else {
    add("item", json ? json->json() : string_of(value_of(input)));
  }
  return members;
}

std::string json_rows::string_of(const std::string& text) {
  if (!is_utf8(text)) {
    notes_.emplace("some of the input is not UTF-8, and is printed with U+FFFD for those bytes");
  }
  return json_string(as_valid_utf8(text));
}

std::vector<std::string> json_rows::closing_notes() const {
  std::vector<std::string> notes = values_.notes();
  notes.insert(notes.end(), notes_.begin(), notes_.end());
  return notes;
}

}  // namespace cli
