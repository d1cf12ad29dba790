#include "flags/batch_flags.hpp"

#include <stdexcept>
#include <string>
#include <variant>

#include "flags/input_flags.hpp"
#include "flags/quantities.hpp"

namespace cli {
namespace {

void add_limits(CLI::App& command, limit_options& chosen) {
  heading limits{command, "Limits"};
  limits.value("-j,-P,--jobs", "N", "At most N at once (default 5)",
               [&](word n) { chosen.jobs = parse_count(n, 1); });
  limits.value("--rate", "N/s", "At most N starts in a period: 20/s, 100/m, 5/10s; repeatable",
               [&](word allowed) { chosen.rates.push_back(parse_rate(allowed)); });
  const declared_flag per =
      limits.value("--per", "TEMPLATE", "Group the items by this value, such as {.account}", chosen.per);
  limits
      .value("--per-jobs", "N", "Like -j, for each group",
             [&](word n) { chosen.per_jobs = parse_count(n, 1); })
      .needs(per);
  limits
      .value("--per-rate", "N/s", "Like --rate, for each group; repeatable",
             [&](word allowed) { chosen.per_rates.push_back(parse_rate(allowed)); })
      .needs(per);
  const declared_flag cost =
      limits.value("--cost", "TEMPLATE", "What an item costs, such as {.tokens}", chosen.cost).once();
  limits
      .value("--cost-rate", "N/m", "Like --rate, for the sum of the costs; repeatable",
             [&](word allowed) { chosen.cost_rates.push_back(parse_rate(allowed)); })
      .needs(cost);

  heading failures{command, "Failures"};
  failures.value("--retries", "N", "Extra attempts (default 0)",
                 [&](word n) { chosen.retries = parse_count(n, 0); });
  failures.value("--retry-delay", "D", "Wait D before the first retry, then double it (default 1s)",
                 [&](word length) { chosen.retry_delay = parse_duration(length); });
  failures.value("--timeout", "D", "Stop an attempt after D",
                 [&](word length) { chosen.timeout = parse_positive_duration(length); });
  failures.value("--halt", "N", "Start nothing more once N items have failed",
                 [&](word n) { chosen.halt = parse_count(n, 1); });
}

void add_rules(CLI::App& command, std::vector<rule_option>& chosen) {
  heading rules{command, "What a result means"};
  const auto add = [&](word name, rule_kind kind, word meaning) {
    rules.value(name, "WHEN", meaning, [&chosen, kind](word when) { chosen.push_back({kind, when}); });
  };
  add("--ok-on", rule_kind::ok, "It is a success");
  add("--fail-on", rule_kind::fail, "It is a failure, and is not retried");
  add("--retry-on", rule_kind::retry, "It is a failure that --retries covers");
  add("--throttle-on", rule_kind::throttle, "Pause, slow down and try again");
  add("--halt-on", rule_kind::halt, "Start nothing more");
}

void add_output(CLI::App& command, batch_options& chosen) {
  heading output{command, "Output"};
  output.flag("-k,--keep-order", chosen.output.keeps_order, "Print in input order");
  output.value("--format", "raw|json|csv", "json prints a record for each item, and csv a table",
               [&](word name) {
                 if (name != "raw" && name != "json" && name != "csv") {
                   throw std::invalid_argument("must be raw, json or csv, not '" + name + "'");
                 }
                 chosen.output.is_json = name == "json";
                 chosen.output.is_csv = name == "csv";
               });
  output.value("--select", "[NAME=].PATH", "Print the input with this field of the result; repeatable",
               chosen.output.selections);
  output
      .value("--results", "FILE", "Write to FILE; with --state, each result exactly once",
             chosen.output.results)
      .once();
  output.value("--trace", "FILE", "Write the run's timeline, for ui.perfetto.dev", chosen.output.trace)
      .once();
  output.flag("--dry-run", chosen.is_dry_run, "Print what each item would run");
  output.flag("-q,--quiet", chosen.output.is_quiet, "Say nothing but failures");
}

void add_redis(heading& state, redis_flags& chosen) {
  state.value("--redis-wait", "D", "Give up when Redis is away for D (default 1m)",
              [&](word length) { chosen.give_up_after = parse_positive_duration(length); });
  state.value("--redis-cacert", "FILE", "For rediss://, trust this authority",
              [&](word path) { chosen.cacert = path; });
  state.value("--redis-cert", "FILE", "  and show this client certificate",
              [&](word path) { chosen.cert = path; });
  state.value("--redis-key", "FILE", "  with this key", [&](word path) { chosen.key = path; });
}

void add_state(CLI::App& command, batch_options& chosen) {
  heading state{command, "Resuming and sharing"};
  const declared_flag place =
      state.value("--state", "FILE|URL", "Remember results, and run only what is left", chosen.state);
  state.flag("--command-changed", chosen.command_changed, "Resume although the command has changed")
      .needs(place);
  state.value("--share", "FILE|URL", "Share the limits with all that name this file or Redis URL",
              chosen.limits.share);
  state.value("--lease", "D", "With Redis, free a dead worker's items after D (default 15s)",
              [&](word length) { chosen.redis.lease = parse_positive_duration(length); });
  add_redis(state, chosen.redis);
}

}  // namespace

void add_batch_flags(CLI::App& command, batch_options& chosen) {
  add_input_flags(command, chosen.input);
  add_limits(command, chosen.limits);
  add_rules(command, chosen.rules);
  add_output(command, chosen);
  add_state(command, chosen);
}

void add_run_flags(CLI::App& command, batch_options& chosen, run_options& run) {
  add_batch_flags(command, chosen);
  heading input{command, "Input"};
  input.value("-n,--max-args", "N", "Up to N items for each command",
              [&](word n) { run.most_items = parse_count(n, 1); });
  input.flag("--allow-dash", run.allows_dash, "Let an item begin an argument with '-'");
  heading output{command, "Output"};
  output.value("-o,--output", "FILE", "Save each item's output, as in -o 'out/{/.}.txt'", run.output).once();
  output.flag("--line-buffer", chosen.output.is_line_buffered, "Print whole lines as they come");
  output.flag("--tag", chosen.output.is_tagged, "Put the item and a tab before each line");
}

void add_status_flags(CLI::App& command, status_options& chosen) {
  heading output{command, "Options"};
  const declared_flag summary =
      output.flag("--summary", chosen.is_summary, "Group the failures by reason, and show the times");
  output.flag("--failed", chosen.only_failed, "Print the failed items, as the input had them")
      .excludes(summary);
  output
      .value("--format", "raw|json", "json prints each item's record",
             [&](word name) {
               if (name != "raw" && name != "json") {
                 throw std::invalid_argument("must be raw or json, not '" + name + "'");
               }
               chosen.is_json = name == "json";
             })
      .excludes(summary);
  add_redis(output, chosen.redis);
}

void check_batch_flags(const batch_options& chosen) {
  const output_options& output = chosen.output;
  if (output.is_json && (output.is_line_buffered || output.is_tagged)) {
    throw std::invalid_argument("--format json prints whole records, so it excludes --line-buffer and --tag");
  }
  if (output.is_line_buffered && output.keeps_order) {
    throw std::invalid_argument("--line-buffer prints lines as they come, so it excludes --keep-order");
  }
  if (output.is_line_buffered && output.results) {
    throw std::invalid_argument("--results takes whole outputs, so it excludes --line-buffer");
  }
  if (output.results && chosen.state && chosen.state->find("://") != std::string::npos) {
    throw std::invalid_argument(
        "--results needs a state file; with a state in Redis, append each worker's output with >>");
  }
  const auto* run = std::get_if<run_options>(&chosen.work);
  if (run == nullptr || run->most_items == 1) return;
  if (run->output || output.results || output.is_csv || !output.selections.empty() || output.is_tagged ||
      chosen.limits.per || chosen.limits.cost) {
    throw std::invalid_argument(
        "-n gives several items one command, so it excludes -o, --results, --select, --format csv, --tag, "
        "--per and --cost");
  }
}

const char* const batch_help = R"(

Durations are 250ms, 2s, 5m or 1h. A bare number is seconds.

WHEN is a status or exit code (404, 500-599), a JSON field (.error, .ok=false) or a /pattern/.
Ctrl-C lets running items finish, and a second one stops them. With --state, the same line does
what is left: add --results FILE to have each result in FILE once, or append with >>.

Exit codes:
  0  all succeeded     2  bad usage or input      126, 127  cannot run, or not found
  1  some failed       3  weir could not go on    129, 130, 143  interrupted)";

const char* const run_help =
    R"(Examples:
  find . -name '*.log' | weir run -j4 -- gzip {}
  weir run -a hosts.txt --timeout 10s --retries 2 --tag -- ping -c1
  weir run -a photos.csv --state photos.db -- convert {.file} -resize {.size} small/{.file}
  ls *.txt | weir run -k -- sh -c 'wc -l < "$1"' _ {}
  weir run -o 'sums/{/}.txt' -- sha256sum ::: *.txt

COMMAND starts directly, never through a shell. Without a placeholder, the item is appended.
)";

const char* const status_help =
    R"(Examples:
  weir status users.db --summary
  weir status users.db --failed | weir http 'https://api.example.com/v2/users/{}'
  weir status users.db --format json

STATE is a file or a redis:// URL, as given to --state. A run may be using it.
It knows only the items that have been read, so more may be left than are pending.
)";

}  // namespace cli
