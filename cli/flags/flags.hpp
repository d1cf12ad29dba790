#pragma once

#include <span>
#include <string>
#include <variant>

#include "options.hpp"

namespace cli {

/// The text for `--help` or `--version`.
struct answer {
  std::string text;
};

using request = std::variant<answer, batch_options, status_options>;

/// Throws `fatal_error` on bad usage.
request parse_flags(std::span<char*> arguments);

}  // namespace cli
