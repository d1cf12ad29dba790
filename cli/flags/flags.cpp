#include "flags/flags.hpp"

#include <algorithm>
#include <functional>
#include <sstream>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include "exit_code.hpp"
#include "flags/help.hpp"
#include "flags/quantities.hpp"

namespace cli {
namespace {

using word = const std::string&;

class with_usage final : public CLI::Formatter {
 public:
  explicit with_usage(std::string operands) : operands_(std::move(operands)) { column_width(28); }

 private:
  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return fmt::format("Usage: {} {}\n", name, operands_);
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return " " + option->get_type_name();
  }

  std::string operands_;
};

/// Declares flags under one heading. Values are read as plain text, since CLI11 takes 010 for octal and
/// splits [a,b].
class heading {
 public:
  heading(CLI::App& command, std::string title) : command_(&command), title_(std::move(title)) {}

  CLI::Option* flag(word names, bool& is_set, word meaning) const {
    return command_->add_flag(names, is_set, meaning)->group(title_);
  }

  /// `take` is called for each occurrence.
  CLI::Option* value(word names, word kind, word meaning, std::function<void(word)> take) const {
    const auto checked = [take = std::move(take)](word given) {
      try {
        take(given);
      } catch (const std::invalid_argument& fault) {
        throw CLI::ValidationError(fault.what());
      }
    };
    return command_->add_option(names)
        ->description(meaning)
        ->type_name(kind)
        ->group(title_)
        ->take_all()
        ->each(checked);
  }

  CLI::Option* value(word names, word kind, word meaning, std::optional<std::string>& last) const {
    return value(names, kind, meaning, [&last](word given) { last = given; });
  }

  CLI::Option* value(word names, word kind, word meaning, std::vector<std::string>& all) const {
    return value(names, kind, meaning, [&all](word given) { all.push_back(given); });
  }

 private:
  CLI::App* command_;
  std::string title_;
};

input_format parse_input_format(word name) {
  if (name == "lines") return input_format::lines;
  if (name == "csv") return input_format::csv;
  if (name == "jsonl") return input_format::jsonl;
  throw std::invalid_argument("must be lines, csv or jsonl, not '" + name + "'");
}

void add_format(const heading& output, word meaning, bool& is_json) {
  output.value("--format", "raw|json", meaning, [&is_json](word name) {
    if (name != "raw" && name != "json") {
      throw std::invalid_argument("must be raw or json, not '" + name + "'");
    }
    is_json = name == "json";
  });
}

void add_input(CLI::App& command, input_options& chosen) {
  const heading input{command, "Input"};
  input.value("-a,--arg-file", "FILE", "Read items from FILE, not standard input", chosen.file);
  CLI::Option* from = input.value("--from", "lines|csv|jsonl", "The input's format",
                                  [&](word name) { chosen.format = parse_input_format(name); });
  command
      .add_flag_callback(
          "-0,--null", [&] { chosen.format = input_format::null_separated; }, "Items end with a NUL byte")
      ->group("Input")
      ->excludes(from);
  input.value("--braces", "'<>'", "Other delimiters for placeholders",
              [&](word pair) { chosen.braces = pair; });
}

void add_limits(CLI::App& command, limit_options& chosen) {
  const heading limits{command, "Limits"};
  limits.value("-j,-P,--jobs", "N", "At most N at once (default 5)",
               [&](word n) { chosen.jobs = parse_count(n, 1); });
  limits.value("--rate", "N/s", "At most N starts in any s, m, h or 10s; repeatable",
               [&](word allowed) { chosen.rates.push_back(parse_rate(allowed)); });
  CLI::Option* per =
      limits.value("--per", "TEMPLATE", "Limit each distinct value of TEMPLATE by:", chosen.per);
  limits
      .value("--per-jobs", "N", "  at most N at once", [&](word n) { chosen.per_jobs = parse_count(n, 1); })
      ->needs(per);
  limits
      .value("--per-rate", "N/s", "  at most this rate; repeatable",
             [&](word allowed) { chosen.per_rates.push_back(parse_rate(allowed)); })
      ->needs(per);

  const heading failures{command, "Failures"};
  failures.value("--retries", "N", "Extra attempts (default 0)",
                 [&](word n) { chosen.retries = parse_count(n, 0); });
  failures.value("--retry-delay", "D", "The first wait, which then doubles (default 1s)",
                 [&](word length) { chosen.retry_delay = parse_duration(length); });
  failures.value("--timeout", "D", "Stop an attempt after D",
                 [&](word length) { chosen.timeout = parse_positive_duration(length); });
  failures.value("--halt", "N", "Start nothing more once N items have failed",
                 [&](word n) { chosen.halt = parse_count(n, 1); });
}

void add_output(CLI::App& command, batch_options& chosen) {
  const heading output{command, "Output"};
  output.flag("-k,--keep-order", chosen.output.keeps_order, "Print in input order");
  add_format(output, "json prints one record for each item", chosen.output.is_json);
  output.flag("--dry-run", chosen.is_dry_run, "Print what each item would run");
  output.flag("-q,--quiet", chosen.output.is_quiet, "Say nothing but failures");
}

void add_state(CLI::App& command, batch_options& chosen) {
  const heading state{command, "Resuming and sharing"};
  CLI::Option* place =
      state.value("--state", "FILE|URL", "Remember results, and run only what is left", chosen.state);
  state.flag("--command-changed", chosen.command_changed, "Keep the results of a different command")
      ->needs(place);
  state.value("--share", "URL", "Share the limits: redis://host:port/0?name=NAME", chosen.limits.share);
  state.value("--lease", "D", "How long a dead worker keeps its place (default 15s)",
              [&](word length) { chosen.redis.lease = parse_positive_duration(length); });
  state.value("--redis-wait", "D", "Give up when Redis is away for D (default 1m)",
              [&](word length) { chosen.redis.give_up_after = parse_positive_duration(length); });
}

void add_batch_flags(CLI::App& command, batch_options& chosen) {
  add_input(command, chosen.input);
  add_limits(command, chosen.limits);
  add_output(command, chosen);
  add_state(command, chosen);
}

void add_run_flags(CLI::App& command, batch_options& chosen, run_options& run) {
  add_batch_flags(command, chosen);
  heading{command, "Input"}.flag("--allow-dash", run.allows_dash, "Let an item begin an argument with '-'");
  const heading output{command, "Output"};
  output.flag("--line-buffer", chosen.output.is_line_buffered, "Print whole lines as they come");
  output.flag("--tag", chosen.output.is_tagged, "Put the item and a tab before each line");
}

void add_http_flags(CLI::App& command, batch_options& chosen, http_options& http) {
  const heading sent{command, "Request"};
  sent.value("-X,--request", "METHOD", "The method", http.method);
  sent.value("-H,--header", "LINE|@FILE", "A header; repeatable", http.headers);
  sent.value("-u,--user", "USER:PASSWORD", "Basic authentication", http.user);
  sent.value("-d,--data", "BODY", "POST form data; repeatable", http.data);
  sent.value("--json", "BODY", "POST JSON", http.json);
  sent.value("-F,--form", "NAME=[@]VALUE", "POST a multipart field, or with @ a file; repeatable", http.form);
  sent.value("-T,--upload-file", "FILE", "PUT a file", http.upload);
  sent.value("-o,--output", "FILE", "Save the body", http.output);
  sent.flag("-L,--location", http.follows_redirects, "Follow redirects");
  sent.value("--cacert", "FILE", "Trust these certificates", http.cacert);
  add_batch_flags(command, chosen);
  const heading failures{command, "Failures"};
  failures.flag("--retry-all-methods", http.retries_all_methods, "Send a POST or PATCH again too");
  failures.value("--max-pause", "D", "Fail an item that is told to wait longer (default 1h)",
                 [&](word length) { chosen.limits.max_pause = parse_duration(length); });
}

void add_status_flags(CLI::App& command, status_options& chosen) {
  const heading output{command, "Options"};
  output.flag("--failed", chosen.only_failed, "Print the failed items, as the input had them");
  add_format(output, "json prints each item's record", chosen.is_json);
}

CLI::App& add_command(CLI::App& app, word name, word operands, word purpose, word footer) {
  CLI::App& command = *app.add_subcommand(name, purpose);
  command.formatter(std::make_shared<with_usage>(operands))->footer(footer)->allow_extras();
  command.set_version_flag("--version", "weir " WEIR_VERSION);
  return command;
}

[[noreturn]] void refuse_usage(const CLI::App& app, std::string_view fault) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  throw fatal_error(
      exit_code::bad_usage,
      fmt::format("{}; see weir {}--help", fault, chosen.empty() ? "" : chosen.front()->get_name() + " "));
}

void check_output(const CLI::App& app, const output_options& output) {
  if (output.is_json && (output.is_line_buffered || output.is_tagged)) {
    refuse_usage(app, "--format json prints whole records, so it excludes --line-buffer and --tag");
  }
  if (output.is_line_buffered && output.keeps_order) {
    refuse_usage(app, "--line-buffer prints lines as they come, so it excludes --keep-order");
  }
}

}  // namespace

request parse_flags(std::span<char*> arguments) {
  batch_options batch;
  run_options run;
  http_options http;
  status_options status;

  CLI::App app{"Runs many tasks, at most N at once.", "weir"};
  app.footer(help::overview)->require_subcommand(0, 1)->allow_extras();
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  add_run_flags(add_command(app, "run", "[OPTIONS] -- COMMAND [ARG...]", "Run a command for each item",
                            std::string{help::run} + help::items),
                batch, run);
  add_http_flags(add_command(app, "http", "[OPTIONS] [URL]", "Make a request for each item",
                             std::string{help::http} + help::items),
                 batch, http);
  add_status_flags(add_command(app, "status", "[OPTIONS] STATE", "Show what --state remembers", help::status),
                   status);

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
    if (operands.size() != 1) refuse_usage(app, "usage: weir status [OPTIONS] STATE");
    status.state = operands.front();
    return status;
  }
  if (app.got_subcommand("http")) {
    if (operands.size() > 1) {
      refuse_usage(app, "weir http takes one URL, and reads the items from standard input or -a FILE");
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
  check_output(app, batch.output);
  return batch;
}

}  // namespace cli
