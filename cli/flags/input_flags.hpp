#pragma once

#include <span>

#include "flags/heading.hpp"
#include "input/input_options.hpp"

namespace cli {

/// Takes `:::` and the words after it off the end of the arguments. Throws `fatal_error` at a second list.
std::span<char*> take_item_arguments(std::span<char*> arguments, input_options& chosen);

void add_input_flags(CLI::App& command, input_options& chosen);

/// What `--help` says about placeholders.
extern const char* const input_help;

}  // namespace cli
