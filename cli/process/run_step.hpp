#pragma once

#include <memory>

#include "input/template_set.hpp"
#include "options.hpp"
#include "output/printer.hpp"
#include "step.hpp"

namespace cli {

/// The step of `weir run`. Must be made before any other thread. Throws `fatal_error` on bad usage.
std::unique_ptr<step> make_run_step(const run_options& run, const output_options& output,
                                    template_set& templates, printer& to, int jobs);

}  // namespace cli
