#pragma once

#include "flags/heading.hpp"
#include "input/input_options.hpp"

namespace cli {

void add_input_flags(CLI::App& command, input_options& chosen);

/// What `--help` says about placeholders.
extern const char* const input_help;

}  // namespace cli
