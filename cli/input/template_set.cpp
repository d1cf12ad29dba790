#include "input/template_set.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "exit_code.hpp"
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

input_format format_by_extension(std::string_view file) {
  const std::string name = ascii_lowercase(file);
  if (name.ends_with(".csv") || name.ends_with(".tsv")) return input_format::csv;
  if (name.ends_with(".jsonl") || name.ends_with(".ndjson")) return input_format::jsonl;
  return input_format::lines;
}

bool can_be_brace(char byte) {
  return byte > ' ' && byte <= '~' && !is_ascii_alphanumeric(byte) && !is_one_of(byte, "./#+");
}

}  // namespace

template_set::template_set(const input_options& options)
    : braces_(options.braces),
      is_format_given_(options.format.has_value()),
      format_with_fields_(options.format.value_or(format_by_extension(options.file.value_or("")))) {
  if (braces_.size() != 2 || !std::ranges::all_of(braces_, can_be_brace)) {
    throw fatal_error(exit_code::bad_usage,
                      "--braces takes two ASCII punctuation marks other than . / # +, such as '<>'");
  }
}

input_format template_set::format() const noexcept {
  return is_format_given_ || !fields_.empty() ? format_with_fields_ : input_format::lines;
}

text_template template_set::parse(std::string_view text, bool is_url) {
  std::vector<std::string> texts(1);
  std::vector<placeholder> placeholders;
  while (!text.empty()) {
    const std::size_t next_brace = std::min(text.find_first_of(braces_, 1), text.size() - 1);
    const std::string_view candidate = text.substr(0, next_brace + 1);
    if (auto found = recognise(candidate, is_url)) {
      placeholders.push_back(std::move(*found));
      has_placeholder_ = true;
      texts.emplace_back();
      text.remove_prefix(candidate.size());
    } else {
      const std::string_view plain = text.substr(0, text.find(braces_.front(), 1));
      texts.back() += plain;
      text.remove_prefix(plain.size());
    }
  }
  return {std::move(texts), std::move(placeholders)};
}

std::optional<placeholder> template_set::recognise(std::string_view spelling, bool is_url) {
  if (spelling.size() < 2 || spelling.front() != braces_.front() || spelling.back() != braces_.back()) {
    return std::nullopt;
  }
  std::string_view inside = spelling.substr(1, spelling.size() - 2);
  placeholder found{.keeps_slashes = is_url && inside.starts_with('+'), .spelling = std::string{spelling}};
  if (found.keeps_slashes) inside.remove_prefix(1);

  for (const auto& [known, part] : parts_by_spelling) {
    if (inside != known) continue;
    found.takes = part;
    uses_number_ = uses_number_ || part == placeholder::part::number;
    return found;
  }

  const bool has_fields =
      format_with_fields_ == input_format::csv || format_with_fields_ == input_format::jsonl;
  if (!has_fields || !inside.starts_with('.')) return std::nullopt;
  inside.remove_prefix(1);
  found.takes = placeholder::part::field;
  found.field = static_cast<std::size_t>(std::ranges::find(fields_, inside) - fields_.begin());
  if (found.field == fields_.size()) fields_.emplace_back(inside);
  return found;
}

}  // namespace cli
