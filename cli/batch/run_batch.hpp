#pragma once

#include "exit_code.hpp"
#include "options.hpp"

namespace cli {

/// `weir run` and `weir http`. Throws if it cannot begin.
exit_code run_batch(batch_options options);

}  // namespace cli
