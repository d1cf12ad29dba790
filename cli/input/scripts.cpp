#include "input/scripts.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "input/text.hpp"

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

// The program's name without its folder and version: python for /usr/bin/python3.11.
std::string_view program_name(std::string_view word) {
  word.remove_prefix(word.rfind('/') + 1);
  return word.substr(0, word.find_last_not_of("0123456789.") + 1);
}

struct interpreter {
  std::string_view name;
  std::string_view script_options;  // The letters of the options that take a script.
  bool runs_files;                  // If so, the options after its first operand belong to that file.
};

constexpr std::array<interpreter, 11> interpreters{{
    {"python", "c", true},
    {"perl", "eE", true},
    {"ruby", "e", true},
    {"node", "ep", true},
    {"php", "r", true},
    {"Rscript", "e", true},
    {"su", "c", false},
    {"runuser", "c", false},
    {"flock", "c", false},
    {"psql", "c", false},
    {"mysql", "e", false},
}};

bool takes_script(std::string_view option, std::string_view letters) {
  if (option.starts_with("--")) return option == "--eval" || option == "--command" || option == "--execute";
  return option.size() > 1 && option.starts_with('-') && is_one_of(option.back(), letters);
}

// The first word from `at` on that is neither an option nor the value of one.
std::size_t first_operand(std::span<const std::string> command, std::size_t at,
                          std::string_view options_with_value) {
  for (; at < command.size() && command[at].starts_with('-'); ++at) {
    const std::string& option = command[at];
    if (option.find_first_of(options_with_value) == option.size() - 1) ++at;
  }
  return at;
}

std::vector<std::size_t> scripts_of_program(std::span<const std::string> command, std::size_t program) {
  const std::string_view name = program_name(command[program]);
  std::vector<std::size_t> scripts;
  if (name == "ssh" && (program == 0 || command[program - 1] != "-e")) {  // Not rsync's -e ssh.
    constexpr std::string_view with_value = "BbcDEeFIiJLlmOoPpQRSWw";
    const std::size_t host = first_operand(command, program + 1, with_value);
    for (std::size_t at = first_operand(command, host + 1, with_value); at < command.size(); ++at) {
      scripts.push_back(at);
    }
  } else if (name == "awk" || name == "gawk" || name == "mawk") {
    const std::size_t at = first_operand(command, program + 1, "Fv");
    if (at < command.size() && command[at - 1] != "-f") scripts.push_back(at);
  } else if (name == "sqlite") {
    for (std::size_t at = first_operand(command, program + 1, "") + 1; at < command.size(); ++at) {
      scripts.push_back(at);
    }
  }
  for (const auto& [known, letters, runs_files] : interpreters) {
    if (name != known) continue;
    for (std::size_t at = program + 1; at + 1 < command.size(); ++at) {
      if (runs_files && !command[at].starts_with('-')) break;
      if (takes_script(command[at], letters)) scripts.push_back(++at);
    }
  }
  return scripts;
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

std::vector<std::size_t> find_other_scripts(std::span<const std::string> command, const std::string& braces) {
  std::vector<std::size_t> scripts;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const std::vector<std::size_t> found = scripts_of_program(command, at);
    if (found.size() != 1 || command[found.front()] != braces) {
      scripts.insert(scripts.end(), found.begin(), found.end());
    }
  }
  return scripts;
}

}  // namespace cli
