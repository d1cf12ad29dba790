#include "input/template_set.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "exit_code.hpp"
#include "input/csv_splitter.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::array<std::pair<std::string_view, placeholder::part>, 6> parts_by_spelling{{
    {"", placeholder::part::whole},
    {"/", placeholder::part::base_name},
    {"//", placeholder::part::folder},
    {".", placeholder::part::without_extension},
    {"/.", placeholder::part::stem},
    {"#", placeholder::part::number},
}};

std::optional<input_format> format_by_extension(std::string_view name) {
  if (name.ends_with(".csv") || name.ends_with(".tsv")) return input_format::csv;
  if (name.ends_with(".jsonl") || name.ends_with(".ndjson")) return input_format::jsonl;
  if (name.ends_with(".json")) return input_format::json;
  return std::nullopt;
}

bool is_list(input_format format) {
  return format == input_format::lines || format == input_format::null_separated;
}

bool can_be_brace(char byte) {
  return byte > ' ' && byte <= '~' && !is_ascii_alphanumeric(byte) && !is_one_of(byte, "./#+");
}

void check_input_options(const input_options& options) {
  if (options.braces.size() != 2 || !std::ranges::all_of(options.braces, can_be_brace)) {
    throw fatal_error(exit_code::bad_usage,
                      "--braces takes two ASCII punctuation marks other than . / # +, such as '<>'");
  }
  if (options.arguments && options.file) {
    throw fatal_error(exit_code::bad_usage, "the items come from -a or after :::, not both");
  }
  if (!options.columns) return;
  if (options.format.value_or(input_format::csv) != input_format::csv) {
    throw fatal_error(exit_code::bad_usage, "--columns is for a table, so it excludes other formats");
  }
  if (csv_row{.text = {}, .cells = split_row(*options.columns, {',', true})}.is_blank()) {
    throw fatal_error(exit_code::bad_usage,
                      "--columns takes names with commas between them, such as id,name");
  }
}

}  // namespace

template_set::template_set(const input_options& options) {
  check_input_options(options);
  const std::string file = ascii_lowercase(options.file.value_or(""));
  layout_.format = options.columns ? input_format::csv : options.format;
  layout_.format_by_name = format_by_extension(file);
  layout_.usual_delimiter = file.ends_with(".tsv") ? '\t' : ',';
  layout_.columns = options.columns;
  layout_.braces = options.braces;
  const auto is_multiline = [](const std::string& word) { return word.find('\n') != std::string::npos; };
  has_multiline_argument_ = options.arguments && std::ranges::any_of(*options.arguments, is_multiline);
}

input_format template_set::format() const noexcept {
  if (has_multiline_argument_ && takes_arguments_whole()) return input_format::null_separated;
  return layout_.format.value_or(input_format::lines);
}

bool template_set::takes_arguments_whole() const noexcept {
  if (layout_.format) return is_list(*layout_.format);
  return layout_.fields.empty() || (layout_.fields_may_be_text && has_multiline_argument_);
}

bool template_set::allow_fields_as_text(std::string error_if_fields) {
  if (is_format_stated()) return false;
  layout_.fields_may_be_text = true;
  layout_.error_if_fields = std::move(error_if_fields);
  return true;
}

text_template template_set::parse(std::string_view text, context where) {
  std::vector<std::string> texts(1);
  std::vector<placeholder> placeholders;
  while (!text.empty()) {
    const std::size_t next_brace = std::min(text.find_first_of(braces(), 1), text.size() - 1);
    const std::string_view candidate = text.substr(0, next_brace + 1);
    const bool is_go_template = where == context::argument && !is_format_stated() &&
                                candidate.starts_with("{.") && candidate != "{.}" &&
                                texts.back().ends_with('{') && text.substr(next_brace).starts_with("}}");
    if (auto found = is_go_template ? std::nullopt : recognise(candidate, where)) {
      // `{host}{path}` is as natural to write as `{host}/{path}`.
      const bool follows_host = !placeholders.empty() && placeholders.back().takes == placeholder::part::host;
      if (found->takes == placeholder::part::path && follows_host && texts.back().empty()) texts.back() = "/";
      has_placeholder_ = has_placeholder_ || !found->url;
      placeholders.push_back(std::move(*found));
      texts.emplace_back();
      text.remove_prefix(candidate.size());
    } else {
      const std::string_view plain = text.substr(0, text.find(braces().front(), 1));
      texts.back() += plain;
      text.remove_prefix(plain.size());
    }
  }
  return {std::move(texts), std::move(placeholders)};
}

std::optional<placeholder> template_set::recognise(std::string_view spelling, context where) {
  if (spelling.size() < 2 || spelling.front() != braces().front() || spelling.back() != braces().back()) {
    return std::nullopt;
  }
  std::string_view inside = spelling.substr(1, spelling.size() - 2);
  placeholder found{.keeps_slashes = where == context::url && inside.starts_with('+'),
                    .spelling = std::string{spelling}};
  if (found.keeps_slashes) inside.remove_prefix(1);

  for (const auto& [known, part] : parts_by_spelling) {
    if (inside != known) continue;
    found.takes = part;
    uses_number_ = uses_number_ || part == placeholder::part::number;
    layout_.uses_item = layout_.uses_item || found.uses_item();
    return found;
  }

  if (where == context::after_url && url_ && (inside == "host" || inside == "path")) {
    found.takes = inside == "host" ? placeholder::part::host : placeholder::part::path;
    found.url = url_;
    return found;
  }

  if ((layout_.format && is_list(*layout_.format)) || !inside.starts_with('.')) return std::nullopt;
  inside.remove_prefix(1);
  std::vector<std::string>& fields = layout_.fields;
  found.takes = placeholder::part::field;
  found.field = static_cast<std::size_t>(std::ranges::find(fields, inside) - fields.begin());
  if (found.field == fields.size()) fields.emplace_back(inside);
  layout_.fields_may_be_text = false;  // A later template, such as that of --per, does need its field.
  return found;
}

}  // namespace cli
