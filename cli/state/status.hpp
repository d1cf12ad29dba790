#pragma once

#include "options.hpp"

namespace cli {

/// `weir status`.
void print_status(const status_options& options);

}  // namespace cli
