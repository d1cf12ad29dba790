#include "input/shell_scripts.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace cli {
namespace {

bool is_shell(std::string_view word) {
  constexpr std::array shells{"sh",  "ash",   "bash", "rbash", "csh",  "dash", "fish",
                              "ksh", "ksh93", "mksh", "posh",  "tcsh", "yash", "zsh"};
  return std::ranges::find(shells, word.substr(word.rfind('/') + 1)) != shells.end();
}

bool takes_a_value(std::string_view option) {
  if (option.starts_with("--")) return option == "--rcfile" || option == "--init-file";
  return option.find_first_of("oO") != std::string_view::npos;
}

// With -c among the shell's options, its first operand is the script.
std::optional<std::size_t> script_of_shell(std::span<const std::string> command, std::size_t shell) {
  bool has_script = false;
  std::size_t at = shell + 1;
  for (; at < command.size() && (command[at].starts_with('-') || command[at].starts_with('+')); ++at) {
    const std::string_view option = command[at];
    if (option.starts_with("--command=")) return at;
    has_script = has_script || (option.starts_with("--") ? option == "--command"
                                                         : option.find('c') != std::string_view::npos);
    if (takes_a_value(option)) ++at;
  }
  return has_script && at < command.size() ? std::optional{at} : std::nullopt;
}

}  // namespace

std::vector<std::size_t> find_shell_scripts(std::span<const std::string> command) {
  std::vector<std::size_t> scripts;
  for (std::size_t at = 0; at < command.size(); ++at) {
    if (!is_shell(command[at])) continue;
    if (const auto script = script_of_shell(command, at)) scripts.push_back(*script);
  }
  return scripts;
}

}  // namespace cli
