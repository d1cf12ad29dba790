#include "input/command_template.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/shell_scripts.hpp"

namespace cli {

command_template::command_template(const std::vector<std::string>& command, bool allow_dash,
                                   template_set& templates) {
  for (const std::string& text : command) words_.push_back(templates.parse(text));
  for (const std::size_t script : find_shell_scripts(command)) {
    if (!words_[script].has_placeholder() || command[script] == templates.braces()) continue;
    throw fatal_error(exit_code::bad_usage,
                      fmt::format("a placeholder inside a shell script would run the item as code; "
                                  "pass it as an argument: sh -c '… \"$1\"' _ {}",
                                  templates.braces()));
  }
  if (std::ranges::none_of(words_, &text_template::has_placeholder)) {
    words_.push_back(templates.parse(templates.braces()));
  }

  const auto dashes = std::ranges::find(command, "--");
  end_of_options_ =
      dashes == command.end() ? words_.size() : static_cast<std::size_t>(dashes - command.begin());
  if (allow_dash) end_of_options_ = 0;
}

std::vector<std::string> command_template::expand(const item& input) const {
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

}  // namespace cli
