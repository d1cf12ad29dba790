#include "input/command_template.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/scripts.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

bool uses_item(const text_template& word) {
  return std::ranges::any_of(word.placeholders(), &placeholder::uses_item);
}

bool has_only_fields(const text_template& word) {
  return std::ranges::all_of(word.placeholders(),
                             [](const placeholder& slot) { return slot.takes == placeholder::part::field; });
}

}  // namespace

command_template::command_template(const std::vector<std::string>& command, bool allow_dash,
                                   template_set& templates) {
  for (const std::string& text : command) words_.push_back(templates.parse_argument(text));
  guard_shell_scripts(command, templates);
  std::vector<std::string> whole = command;
  if (std::ranges::none_of(words_, &text_template::has_placeholder)) {
    words_.push_back(templates.parse(whole.emplace_back(templates.braces())));
  }
  shell_scripts_ = find_shell_scripts(whole);
  other_scripts_ = find_other_scripts(whole, templates.braces());

  const auto dashes = std::ranges::find(command, "--");
  end_of_options_ =
      dashes == command.end() ? words_.size() : static_cast<std::size_t>(dashes - command.begin());
  if (allow_dash) end_of_options_ = 0;
}

void command_template::guard_shell_scripts(const std::vector<std::string>& command,
                                           template_set& templates) const {
  std::string error;
  bool is_certain = false;
  for (const std::size_t script : find_shell_scripts(command)) {
    if (!words_[script].has_placeholder() || command[script] == templates.braces()) continue;
    error = fmt::format(
        "a placeholder inside a shell script would run the item as code; "
        "pass it as an argument: sh -c '… \"$1\"' _ {}",
        templates.braces());
    is_certain = is_certain || !has_only_fields(words_[script]);
  }
  // Beside a {}, {.metadata.name} may be meant for kubectl. Only the input can tell.
  const bool may_be_text = std::ranges::any_of(words_, uses_item) && templates.allow_fields_as_text(error);
  if (!error.empty() && (is_certain || !may_be_text)) throw fatal_error(exit_code::bad_usage, error);
}

// weir cannot quote for these languages, so it lets through only what means nothing in any of them.
void command_template::check_other_scripts(const item& input) const {
  const auto has_quote = [](const std::string& text) {
    return text.find_first_of("'\"") != std::string::npos;
  };
  for (const std::size_t script : other_scripts_) {
    const bool may_have_spaces = std::ranges::any_of(words_[script].texts(), has_quote);
    for (const placeholder& slot : words_[script].placeholders()) {
      const std::string text = slot.text(input);
      if (text == slot.spelling || has_only_letters_and(text, may_have_spaces ? "-_.,/:@+= " : "-_.,/:@+=")) {
        continue;
      }
      throw item_error(
          slot.spelling +
          " has punctuation or a space that the script would read as code; pass it to the script as an "
          "argument or on standard input");
    }
  }
}

std::vector<std::string> command_template::expand(const item& input) const {
  check_other_scripts(input);
  std::vector<std::string> arguments;
  arguments.reserve(words_.size());
  for (const text_template& word : words_) {
    std::string argument = word.expand(input);
    const bool may_be_option = !arguments.empty() && arguments.size() < end_of_options_;
    if (may_be_option && argument.starts_with('-') && word.starts_with_placeholder()) {
      throw item_error("it would be read as an option; put -- before it in the command, or use --allow-dash");
    }
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

split_command command_template::split(const item& input) const {
  std::vector<std::string> arguments = expand(input);
  const auto is_filled = [&](const placeholder& slot) {
    return slot.takes != placeholder::part::field || !input.fields.empty();
  };
  split_command parts;
  for (std::size_t at = 0; at < words_.size(); ++at) {
    if (std::ranges::none_of(words_[at].placeholders(), is_filled)) {
      (parts.own.empty() ? parts.before : parts.after).push_back(std::move(arguments[at]));
      continue;
    }
    if (at == 0 || std::ranges::count(shell_scripts_, at) + std::ranges::count(other_scripts_, at) != 0) {
      throw fatal_error(exit_code::bad_usage,
                        "-n passes items as arguments, so a placeholder cannot be the command or its script");
    }
    if (!parts.after.empty()) {
      throw fatal_error(exit_code::bad_usage,
                        "-n repeats the words with placeholders, so they must be next to each other");
    }
    parts.own.push_back(std::move(arguments[at]));
  }
  return parts;
}

}  // namespace cli
