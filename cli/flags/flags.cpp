#include "flags/flags.hpp"

#include <algorithm>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "exit_code.hpp"
#include "flags/batch_flags.hpp"
#include "flags/http_flags.hpp"
#include "flags/input_flags.hpp"

namespace cli {
namespace {

constexpr const char* overview = R"(Examples:
  find . -name '*.log' | weir run -j4 -- gzip {}
  weir http -a ids.txt --rate 20/s --state users.db 'https://api.example.com/users/{}'
  weir status users.db --failed

`weir run --help` and `weir http --help` list the flags.)";

class with_usage final : public CLI::Formatter {
 public:
  with_usage(std::string operands, std::string examples)
      : operands_(std::move(operands)), examples_(std::move(examples)) {
    column_width(28);
  }

 private:
  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return fmt::format("Usage: {} {}\n\n{}", name, operands_, examples_);
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return " " + option->get_type_name();
  }

  std::string operands_;
  std::string examples_;
};

CLI::App& add_command(CLI::App& app, word name, word operands, word purpose, word examples, word footer) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.formatter(std::make_shared<with_usage>(operands, examples))->footer(footer)->allow_extras();
  command.set_version_flag("--version", "weir " WEIR_VERSION);
  return command;
}

[[noreturn]] void refuse_usage(const CLI::App& app, std::string_view fault) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  throw fatal_error(
      exit_code::bad_usage,
      fmt::format("{}; see weir {}--help", fault, chosen.empty() ? "" : chosen.front()->get_name() + " "));
}

}  // namespace

request parse_flags(std::span<char*> arguments) {
  batch_options batch;
  run_options run;
  http_options http;
  status_options status;

  CLI::App app{"Runs many tasks, at most N at once.", "weir"};
  app.footer(overview)->require_subcommand(0, 1)->allow_extras();
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  add_run_flags(add_command(app, "run", "[OPTIONS] -- COMMAND [ARG...] [::: ITEM...]",
                            "Run a command for each item", run_help, std::string{input_help} + batch_help),
                batch, run);
  add_http_flags(add_command(app, "http", "[OPTIONS] [URL] [::: ITEM...]", "Make a request for each item",
                             http_help, std::string{input_help} + batch_help),
                 batch, http);
  add_status_flags(
      add_command(app, "status", "[OPTIONS] STATE", "Show what --state remembers", status_help, ""), status);

  arguments = take_item_arguments(arguments, batch.input);
  // CLI11 never sees what follows --, whose words must arrive untouched.
  const auto dashes = std::ranges::find(arguments, std::string_view{"--"});
  try {
    app.parse(static_cast<int>(dashes - arguments.begin()), arguments.data());
  } catch (const CLI::Success& asked) {
    std::ostringstream printed;
    app.exit(asked, printed);
    return answer{printed.str()};
  } catch (const CLI::ParseError& fault) {
    refuse_usage(app, fault.what());
  }

  std::vector<std::string> operands = app.remaining(true);
  const bool has_loose_words = !operands.empty();
  if (app.got_subcommand("run") && has_loose_words && !operands.front().starts_with('-')) {
    refuse_usage(app, "put -- before the command: weir run [OPTIONS] -- COMMAND [ARG...]");
  }
  for (word each : operands) {
    if (each.starts_with('-')) refuse_usage(app, "unknown option " + each.substr(0, each.find('=')));
  }
  if (dashes != arguments.end()) operands.insert(operands.end(), dashes + 1, arguments.end());

  if (app.got_subcommand("status")) {
    if (operands.size() != 1 || batch.input.arguments) {
      refuse_usage(app, "usage: weir status [OPTIONS] STATE");
    }
    status.state = operands.front();
    return status;
  }
  if (app.got_subcommand("http")) {
    if (operands.size() > 1) {
      refuse_usage(app, "weir http takes one URL, and reads the items from standard input, -a FILE or :::");
    }
    if (!operands.empty()) http.url = operands.front();
    batch.work = std::move(http);
  } else if (app.got_subcommand("run")) {
    if (operands.empty()) refuse_usage(app, "usage: weir run [OPTIONS] -- COMMAND [ARG...]");
    run.command = std::move(operands);
    batch.work = std::move(run);
  } else {
    refuse_usage(app, "usage: weir run|http|status ...");
  }
  try {
    check_batch_flags(batch);
  } catch (const std::invalid_argument& fault) {
    refuse_usage(app, fault.what());
  }
  return batch;
}

}  // namespace cli
