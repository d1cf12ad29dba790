#include "input/command_template.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "exit_code.hpp"
#include "input/shell_scripts.hpp"

namespace cli {
namespace {

std::string_view without_trailing_slashes(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return path;
}

std::string_view base_name(std::string_view path) {
  path = without_trailing_slashes(path);
  return path == "/" ? path : path.substr(path.rfind('/') + 1);
}

std::string_view folder(std::string_view path) {
  const std::size_t slash = without_trailing_slashes(path).rfind('/');
  return slash == std::string_view::npos ? "." : without_trailing_slashes(path.substr(0, slash + 1));
}

// Leading dots, as in .profile and .., begin no extension.
std::string_view without_extension(std::string_view path) {
  const std::size_t name = path.find_first_not_of('.', path.rfind('/') + 1);
  const std::size_t dot = path.rfind('.');
  return dot != std::string_view::npos && dot > name ? path.substr(0, dot) : path;
}

struct spelling {
  std::string_view text;
  std::string (*fill)(const item&);
};

constexpr std::array<spelling, 6> placeholders{{
    {"{}", [](const item& input) { return input.text; }},
    {"{/}", [](const item& input) { return std::string{base_name(input.text)}; }},
    {"{//}", [](const item& input) { return std::string{folder(input.text)}; }},
    {"{.}", [](const item& input) { return std::string{without_extension(input.text)}; }},
    {"{/.}", [](const item& input) { return std::string{without_extension(base_name(input.text))}; }},
    {"{#}", [](const item& input) { return std::to_string(input.number); }},
}};

// Taking such a line whole would quietly do something other than what was meant.
void refuse_fields_of_tables(const run_options& options) {
  const auto is_type = [&](std::string_view extension) {
    return options.arg_file && options.arg_file->ends_with(extension);
  };
  const auto names_field = [](const std::string& text) {
    for (std::size_t at = text.find("{."); at != std::string::npos; at = text.find("{.", at + 1)) {
      const std::size_t close = text.find('}', at);
      if (close != std::string::npos && close > at + 2) return true;
    }
    return false;
  };
  if (std::ranges::any_of(std::array{".csv", ".tsv", ".jsonl", ".ndjson"}, is_type) &&
      std::ranges::any_of(options.command, names_field)) {
    throw fatal_error(exit_code::bad_usage,
                      "fields such as {.name} are not supported: each line is one item, {}");
  }
}

}  // namespace

command_template::command_template(const run_options& options) {
  refuse_fields_of_tables(options);
  const std::vector<std::string>& command = options.command;
  for (const std::string& text : command) words_.push_back(parse(text));
  for (const std::size_t script : find_shell_scripts(command)) {
    if (!has_placeholder(words_[script]) || command[script] == "{}") continue;
    throw fatal_error(exit_code::bad_usage,
                      "a placeholder inside a shell script would run the item as code; "
                      "pass it as an argument: sh -c '… \"$1\"' _ {}");
  }
  if (std::ranges::none_of(words_, has_placeholder)) words_.push_back(parse("{}"));

  const auto dashes = std::ranges::find(command, "--");
  end_of_options_ =
      dashes == command.end() ? words_.size() : static_cast<std::size_t>(dashes - command.begin());
  if (options.allow_dash) end_of_options_ = 0;
}

command_template::word command_template::parse(std::string_view text) {
  word parsed;
  while (!text.empty()) {
    const auto* found =
        std::ranges::find_if(placeholders, [&](const spelling& each) { return text.starts_with(each.text); });
    const std::size_t length =
        found != placeholders.end() ? found->text.size() : std::min(text.find('{', 1), text.size());
    if (found != placeholders.end()) {
      parsed.emplace_back(found->fill);
    } else {
      parsed.emplace_back(std::string{text.substr(0, length)});
    }
    text.remove_prefix(length);
  }
  return parsed;
}

bool command_template::has_placeholder(const word& parsed) noexcept {
  return std::ranges::any_of(parsed,
                             [](const auto& part) { return std::holds_alternative<placeholder>(part); });
}

std::vector<std::string> command_template::expand(const item& input) const {
  std::vector<std::string> arguments;
  arguments.reserve(words_.size());
  for (const word& parts : words_) {
    std::string argument;
    for (const auto& part : parts) {
      const auto* fill = std::get_if<placeholder>(&part);
      argument += fill != nullptr ? (*fill)(input) : std::get<std::string>(part);
    }
    const bool may_be_option = !arguments.empty() && arguments.size() < end_of_options_;
    if (may_be_option && argument.starts_with('-') && std::holds_alternative<placeholder>(parts.front())) {
      throw item_error("it would be read as an option; put -- before it in the command, or use --allow-dash");
    }
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

}  // namespace cli
