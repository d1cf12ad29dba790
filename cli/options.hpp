#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cli {

struct run_options {
  std::optional<std::string> arg_file;
  int jobs = 5;
  bool null_separated = false;
  bool keep_order = false;
  bool allow_dash = false;
  bool quiet = false;
  std::vector<std::string> command;
};

/// Empty if it has answered `--help` or `--version`. Throws `fatal_error` on bad usage.
std::optional<run_options> parse_options(std::span<char*> arguments);

}  // namespace cli
