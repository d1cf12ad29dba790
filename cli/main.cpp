#include <sqlite3.h>

#include <cstddef>
#include <exception>
#include <span>
#include <utility>

#include "batch/run_batch.hpp"
#include "exit_code.hpp"
#include "flags/flags.hpp"
#include "http/wipe_arguments.hpp"
#include "output/console.hpp"
#include "state/status.hpp"
#include "system/descriptor.hpp"

namespace {

cli::exit_code carry_out(std::span<char*> arguments) {
  cli::request asked = cli::parse_flags(arguments);
  if (auto* batch = std::get_if<cli::batch_options>(&asked)) {
    if (const auto* http = std::get_if<cli::http_options>(&batch->work)) {
      cli::wipe_secret_arguments(*http, arguments);
    }
    return cli::run_batch(std::move(*batch));
  }
  if (const auto* status = std::get_if<cli::status_options>(&asked)) {
    cli::print_status(*status);
  } else {
    cli::write_all(STDOUT_FILENO, std::get<cli::answer>(asked).text, "standard output");
  }
  return cli::exit_code::success;
}

}  // namespace

int main(int argc, char** argv) try {
  cli::reserve_standard_descriptors();
  cli::ignore_write_signals();
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);  // Otherwise each of its allocations takes a global lock.
  return static_cast<int>(carry_out({argv, static_cast<std::size_t>(argc)}));
} catch (const std::exception& cause) {
  cli::console{}.say(cause.what());
  return static_cast<int>(cli::exit_code_for(cause));
}
