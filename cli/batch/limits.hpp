#pragma once

#include <weir/options.hpp>

#include "options.hpp"

namespace cli {

/// The flags in the library's terms, but for `--timeout` and `--share`.
weir::queue_options queue_options_for(const limit_options& limits);

/// How many of `jobs` the limit on open files allows, once it has been raised as far as it can be.
int jobs_that_fit(int jobs, work_kind kind);

}  // namespace cli
