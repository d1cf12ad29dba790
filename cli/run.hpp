#pragma once

#include "exit_code.hpp"
#include "options.hpp"

namespace cli {

/// `weir run`. Throws `fatal_error` if it cannot begin.
exit_code run(const run_options& options);

}  // namespace cli
