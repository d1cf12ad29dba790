#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace cli {

/// The positions in `command` of the scripts of `sh -c` and other shells, also behind `env`, `sudo` and the
/// like.
std::vector<std::size_t> find_shell_scripts(std::span<const std::string> command);

/// The positions of the words that another interpreter reads as code, such as the script of `python -c` and
/// the remote command of `ssh`. A script that is just `braces` is left out, since there the item is meant as
/// code.
std::vector<std::size_t> find_other_scripts(std::span<const std::string> command, const std::string& braces);

}  // namespace cli
