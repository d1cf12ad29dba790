#pragma once

#include <memory>

#include "options.hpp"
#include "output/row_format.hpp"

namespace cli {

/// Null without `--select` and `--format csv`. Throws `fatal_error` if other flags leave nothing to select
/// from.
std::unique_ptr<row_format> make_row_format(const batch_options& options);

}  // namespace cli
