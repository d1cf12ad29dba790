#include "batch/run_batch.hpp"

#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/core.h>
#include <asio/co_spawn.hpp>
#include <asio/io_context.hpp>

#include "batch/batch.hpp"
#include "batch/dry_run.hpp"
#include "batch/limits.hpp"
#include "http/http_step.hpp"
#include "process/run_step.hpp"
#include "select/select.hpp"

namespace cli {
namespace {

void fit_to_system(int& jobs, work_kind kind) {
  const int fitting = jobs_that_fit(jobs, kind);
  if (std::exchange(jobs, fitting) == fitting) return;
  console{}.say(
      fmt::format("running {} at once, since the limit on open files (ulimit -n) allows no more", fitting));
}

std::unique_ptr<step> make_step(const batch_options& options, template_set& templates, asio::io_context& loop,
                                printer& to) {
  if (const auto* http = std::get_if<http_options>(&options.work)) {
    std::unique_ptr<step> made = make_http_step(options, templates, loop.get_executor(),
                                                [&to](std::string notice) { to.say(std::move(notice)); });
    if (http->url && !templates.has_placeholder() && !options.output.is_quiet) {
      console{}.say("every item makes the same request; put " + templates.braces() +
                    " where the item belongs");
    }
    return made;
  }
  return make_run_step(options, templates, to);
}

// The trace is written over whatever has its name.
void check_trace_file(const std::string& trace, const batch_options& options, const item_reader& reader) {
  const std::string input = fmt::format("/proc/self/fd/{}", reader.input());
  for (const std::string& own : {input, options.state.value_or(""), options.output.results.value_or("")}) {
    std::error_code absent;
    if (trace != own && !std::filesystem::equivalent(trace, own, absent)) continue;
    throw fatal_error(exit_code::bad_usage, "--trace needs a file of its own, not " + shell_quoted(trace));
  }
}

}  // namespace

exit_code run_batch(batch_options options) {
  fit_to_system(options.limits.jobs, options.kind());
  asio::io_context loop{1};
  printer to{loop.get_executor()};

  template_set templates{options.input};
  const std::unique_ptr<step> work = make_step(options, templates, loop, to);
  const limit_templates limits{options.limits, templates};
  const std::unique_ptr<row_format> rows = make_row_format(options);
  if (options.state && templates.uses_number()) {
    throw fatal_error(exit_code::bad_usage,
                      "{#} cannot be used with --state, which knows items by their content, not their place");
  }
  item_reader reader{options.input, templates};
  if (options.is_dry_run) return dry_run(options, reader, *work, limits);

  if (options.output.trace) check_trace_file(*options.output.trace, options, reader);
  signals received{loop.get_executor()};
  batch items{options, {loop.get_executor(), to, *work, reader, templates.format(), limits, rows.get()}};
  exit_code code = exit_code::cannot_go_on;
  asio::co_spawn(loop, items.run(received), [&](const std::exception_ptr& thrown, exit_code returned) {
    if (thrown) std::rethrow_exception(thrown);
    code = returned;
    loop.stop();
  });
  loop.run();
  return code;
}

}  // namespace cli
