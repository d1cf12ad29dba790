#include <cstddef>
#include <exception>

#include "exit_code.hpp"
#include "options.hpp"
#include "output/report.hpp"
#include "run.hpp"
#include "system/descriptor.hpp"

int main(int argc, char** argv) {
  using cli::exit_code;
  exit_code code = exit_code::success;
  try {
    cli::reserve_standard_descriptors();
    if (const auto options = cli::parse_options({argv, static_cast<std::size_t>(argc)})) {
      code = cli::run(*options);
    }
  } catch (const cli::fatal_error& fatal) {
    cli::say(fatal.what());
    code = fatal.code();
  } catch (const std::exception& unexpected) {
    cli::say(unexpected.what());
    code = exit_code::cannot_go_on;
  }
  return static_cast<int>(code);
}
