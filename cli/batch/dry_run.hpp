#pragma once

#include "batch/item_checker.hpp"
#include "exit_code.hpp"
#include "input/item_reader.hpp"
#include "options.hpp"
#include "step.hpp"

namespace cli {

/// `--dry-run`: prints what each item would run, leaving out those that the state knows to be done.
exit_code dry_run(const batch_options& options, item_reader& reader, step& work,
                  const limit_templates& templates);

}  // namespace cli
