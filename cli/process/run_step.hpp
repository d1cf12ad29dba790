#pragma once

#include <memory>

#include "input/template_set.hpp"
#include "options.hpp"
#include "output/printer.hpp"
#include "step.hpp"

namespace cli {

/// The step of `weir run`. Must be made before any other thread. Throws `fatal_error` on bad usage.
std::unique_ptr<step> make_run_step(const batch_options& options, template_set& templates, printer& to);

}  // namespace cli
