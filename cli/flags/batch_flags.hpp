#pragma once

#include "flags/heading.hpp"
#include "options.hpp"

namespace cli {

/// The flags that `weir run` and `weir http` share.
void add_batch_flags(CLI::App& command, batch_options& chosen);
void add_run_flags(CLI::App& command, batch_options& chosen, run_options& run);
void add_status_flags(CLI::App& command, status_options& chosen);

/// Throws `std::invalid_argument` if the flags contradict each other.
void check_batch_flags(const batch_options& chosen);

extern const char* const batch_help;
extern const char* const run_help;
extern const char* const status_help;

}  // namespace cli
