#pragma once

#include <weir/options.hpp>

namespace weir::detail {

/// Gives a failure that nobody read to `on_unobserved_failure`, or prints it. Runs user code.
void report_unobserved(const queue_options& options, const cause_ptr& failed) noexcept;

}  // namespace weir::detail
