#pragma once

#include <cstdint>

#include <weir/options.hpp>

#include "input/text_template.hpp"
#include "options.hpp"

namespace cli {

/// The flags in the library's terms, but for `--timeout` and `--share`.
weir::queue_options queue_options_for(const limit_options& limits);

/// For `batch_state::holders`: room for enough items to keep the limited queue busy.
weir::queue_options holder_options_for(const batch_options& options);

/// How many items of one key can keep it busy.
int share_of_key(const limit_options& limits);

/// The most items of `weir run -n`, and otherwise 1.
int group_size(const batch_options& options);

/// Fills the template of `--cost`. Throws `item_error` unless that gives a number within every `--cost-rate`.
std::int64_t cost_of(const item& input, const text_template& cost, const limit_options& limits);

/// How many of `jobs` the limit on open files allows, once it has been raised as far as it can be.
int jobs_that_fit(int jobs, work_kind kind);

}  // namespace cli
