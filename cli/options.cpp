#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>
#include <string_view>

#include <CLI/CLI.hpp>

#include "exit_code.hpp"
#include "system/descriptor.hpp"

namespace cli {
namespace {

constexpr const char* run_footer =
    R"(Runs COMMAND once for each line of input, directly and never through a shell.
The item is appended if COMMAND has none of these placeholders:
  {}  the item        {/}  its base name      {//}  its folder
  {.} no extension    {/.} both               {#}   its number, from 1

Example:
  find . -name '*.log' | weir run -j4 -- gzip {}

Exit codes: 0 all succeeded; 1 some failed; 2 bad usage or input; 3 weir could not go on;
126, 127 COMMAND cannot be run, or was not found; 130, 143 interrupted.)";

class usage_with_command final : public CLI::Formatter {
  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return "Usage: " + name + " [OPTIONS] -- COMMAND [ARG...]\n";
  }
};

// CLI11 would read 010 as octal.
int parse_jobs(std::string_view text) {
  int jobs = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), jobs);
  if (fault != std::errc{} || end != text.data() + text.size() || jobs < 1) {
    throw CLI::ValidationError(
        "--jobs", "must be a whole number from 1 to 2147483647, not '" + std::string{text} + "'");
  }
  return jobs;
}

CLI::App& add_run(CLI::App& app, run_options& options) {
  CLI::App& run = *app.add_subcommand("run", "Run a command for each item, at most N at once");
  run.formatter(std::make_shared<usage_with_command>())->footer(run_footer)->allow_extras();
  run.add_option_function<std::string>(
         "-j,-P,--jobs", [&](const std::string& text) { options.jobs = parse_jobs(text); },
         "At most N at once (default 5)")
      ->type_name("N")
      ->take_last();
  run.add_option("-a,--arg-file", options.arg_file, "Read items from FILE, not standard input")
      ->type_name("FILE");
  run.add_flag("-0,--null", options.null_separated, "Items end with a NUL byte, not a newline");
  run.add_flag("-k,--keep-order", options.keep_order, "Print in input order");
  run.add_flag("--allow-dash", options.allow_dash, "Let an item begin an argument with '-'");
  run.add_flag("-q,--quiet", options.quiet, "Print no closing summary");
  run.set_version_flag("--version", "weir " WEIR_VERSION);
  return run;
}

}  // namespace

std::optional<run_options> parse_options(std::span<char*> arguments) {
  // CLI11 never sees the command, whose words must arrive untouched.
  const auto dashes = std::ranges::find(arguments, std::string_view{"--"});
  run_options options;
  if (dashes != arguments.end()) options.command.assign(dashes + 1, arguments.end());

  CLI::App app{"Runs many tasks, at most N at once.", "weir"};
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  const CLI::App& run = add_run(app, options);
  try {
    app.parse(static_cast<int>(dashes - arguments.begin()), arguments.data());
  } catch (const CLI::Success& answer) {
    std::ostringstream text;
    app.exit(answer, text);
    write_all(STDOUT_FILENO, text.str(), "standard output");
    return std::nullopt;
  } catch (const CLI::ParseError& fault) {
    throw fatal_error(exit_code::bad_usage, std::string{fault.what()} + "; see weir --help");
  }

  const std::vector<std::string> extras = run.remaining();
  if (!extras.empty() && extras.front().starts_with('-')) {
    throw fatal_error(exit_code::bad_usage, "unknown option " + extras.front() + "; see weir run --help");
  }
  if (!run.parsed() || !extras.empty() || options.command.empty()) {
    throw fatal_error(exit_code::bad_usage,
                      "usage: weir run [OPTIONS] -- COMMAND [ARG...]; see weir run --help");
  }
  return options;
}

}  // namespace cli
