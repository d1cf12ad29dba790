#pragma once

#include "exit_code.hpp"
#include "input/item_reader.hpp"
#include "options.hpp"
#include "step.hpp"

namespace cli {

/// `--dry-run`: prints what each item would run, leaving out those that the state knows to be done.
exit_code dry_run(const batch_options& options, item_reader& reader, step& work);

}  // namespace cli
