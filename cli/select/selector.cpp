#include "select/selector.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "input/json_body.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

// A 204, or an error that `--ok-on` accepts, has no data to select from.
bool should_have_data(const attempt& made) {
  const int status = made.http_status.value_or(200);
  return status >= 200 && status < 300 && status != 204 && made.exit.value_or(0) == 0;
}

field_value as_field(json_value value) {
  if (value.kind() == json_kind::string) return {value.text(), value_type::string};
  std::string json = value.json();
  const value_type type = json == "null" ? value_type::null : value_type::other_json;
  return {std::move(json), type};
}

std::optional<field_value> header_value(const attempt& made, std::string_view wanted) {
  std::optional<field_value> found;
  for (const auto& [name, value] : made.headers) {
    if (ascii_lowercase(name) != ascii_lowercase(wanted)) continue;
    found = {(found ? found->text + ", " : "") + as_valid_utf8(value), value_type::string};
  }
  return found;
}

}  // namespace

selector::selector(std::vector<selection> selections, bool has_elements, std::string noun)
    : has_elements_(has_elements), noun_(std::move(noun)) {
  for (selection& each : selections) {
    needs_json_ = needs_json_ || each.from == selection::source::json_path;
    needs_headers_ = needs_headers_ || each.from == selection::source::header;
    json_path path{each.place};
    columns_.push_back({std::move(each), std::move(path)});
  }
}

std::vector<std::string> selector::names() const {
  std::vector<std::string> all;
  all.reserve(columns_.size());
  for (const column& each : columns_) all.push_back(each.wanted.name);
  return all;
}

void selector::for_each_row(const attempt& made, const row_visitor& visit) {
  if (has_elements_) {
    const std::string lines = text_of(made.out);
    for (std::string_view rest = lines; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
      visit(select(made, json_value::parse(line)));
    }
  } else if (needs_json_) {
    const json_body body{made.out};
    if (!body.root() && should_have_data(made)) {
      throw item_error(fmt::format("--select needs JSON, but the {} {}", noun_, body.problem()));
    }
    visit(select(made, body.root()));
  } else {
    visit(select(made, std::nullopt));
  }
}

std::vector<field_value> selector::select(const attempt& made, const std::optional<json_value>& root) {
  has_rows_ = true;
  std::vector<field_value> row;
  row.reserve(columns_.size());
  for (column& each : columns_) {
    std::optional<field_value> found = find(each, made, root);
    each.was_found = each.was_found || found;
    row.push_back(found ? *std::move(found) : field_value{"null", value_type::null});
  }
  return row;
}

std::optional<field_value> selector::find(const column& each, const attempt& made,
                                          const std::optional<json_value>& root) const {
  switch (each.wanted.from) {
    case selection::source::header: return header_value(made, each.wanted.place);
    case selection::source::whole_output:
      return root ? as_field(*root) : field_value{as_valid_utf8(text_of(made.out)), value_type::string};
    case selection::source::json_path: break;
  }
  const std::optional<json_value> found = root ? each.path.find(*root) : std::nullopt;
  return found ? std::optional{as_field(*found)} : std::nullopt;
}

// Without the line break at its end.
std::string selector::text_of(const spool& output) const {
  if (output.size() > largest_json_body) {
    throw item_error(
        fmt::format("the {} is larger than the limit of {} MiB for a table", noun_, largest_json_body >> 20));
  }
  std::string text;
  output.for_each_piece([&](std::string_view piece) { text += piece; });
  if (text.ends_with('\n')) text.resize(text.size() - (text.ends_with("\r\n") ? 2 : 1));
  return text;
}

std::vector<std::string> selector::notes() const {
  std::vector<std::string> all;
  for (const column& each : columns_) {
    if (each.was_found || !has_rows_) continue;
    const bool is_header = each.wanted.from == selection::source::header;
    all.push_back(fmt::format("no {} had {}{}, so '{}' is empty",
                              has_elements_ && !is_header ? "element" : noun_, is_header ? "the header " : "",
                              each.wanted.place, each.wanted.name));
  }
  return all;
}

}  // namespace cli
