#pragma once

#include "flags/heading.hpp"
#include "options.hpp"

namespace cli {

void add_http_flags(CLI::App& command, batch_options& chosen, http_options& http);

extern const char* const http_help;

}  // namespace cli
