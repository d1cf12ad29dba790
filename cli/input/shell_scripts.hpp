#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace cli {

/// The positions in `command` of the scripts of `sh -c` and its kin, also behind `env`, `sudo` and the like.
std::vector<std::size_t> find_shell_scripts(std::span<const std::string> command);

}  // namespace cli
