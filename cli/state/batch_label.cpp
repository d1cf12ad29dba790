#include "state/batch_label.hpp"

#include <sstream>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "http/http_step.hpp"
#include "state/digest.hpp"
#include "state/location.hpp"

namespace cli {
namespace {

constexpr const char* label_name = "weir.command";
constexpr int label_version = 1;  // Also of the items' results.

std::string spelled(const batch_label& label) {
  return fmt::format("{} {} {}", label_version, label.kind == work_kind::run ? "run" : "http",
                     label.command_digest);
}

[[noreturn]] void refuse_changed_command() {
  throw fatal_error(
      exit_code::bad_usage,
      "the state belongs to a different command; add --command-changed to keep its finished items, "
      "or name another state to start afresh");
}

}  // namespace

batch_label label_for(const batch_options& options) {
  // The braces decide what the rest means.
  std::string command = options.input.braces + '\0';
  if (const auto* http = std::get_if<http_options>(&options.work)) {
    return {work_kind::http, digest_of(command + command_identity(*http))};
  }
  for (const std::string& word : std::get<run_options>(options.work).command) command += word + '\0';
  return {work_kind::run, digest_of(command)};
}

std::optional<batch_label> read_label(const weir::store& items) {
  const std::optional<std::string> text = items.get(label_name, weir::blocking).value();
  if (!text) return std::nullopt;
  int version = 0;
  std::string kind;
  std::string digest;
  std::istringstream{*text} >> version >> kind >> digest;
  if (version != label_version) {
    throw fatal_error(exit_code::cannot_go_on,
                      fmt::format("the state's records have version {}, and need a newer weir", version));
  }
  return batch_label{kind == "run" ? work_kind::run : work_kind::http, digest};
}

bool check_label(const weir::store& items, const batch_options& options) {
  // Counted first, since another worker labels the store before it adds to it.
  const weir::store_counts counts = items.counts(weir::blocking).value();
  const std::optional<batch_label> found = read_label(items);
  if (found == label_for(options)) return true;
  if (!found && counts.pending + counts.running + counts.succeeded + counts.failed != 0) {
    throw fatal_error(exit_code::bad_usage, "the state holds the items of another program; name another one");
  }
  // A command that never worked, as a mistyped one, leaves nothing that could be mistaken for this one's
  // work.
  const bool may_be_in_use = is_url(*options.state);
  if (found && !options.command_changed && (counts.succeeded + counts.failed != 0 || may_be_in_use)) {
    refuse_changed_command();
  }
  return false;
}

void affix_label(const weir::store& items, const batch_options& options) {
  if (check_label(items, options)) return;
  const std::string ours = spelled(label_for(options));
  const std::optional<std::string> former = items.put(label_name, ours, weir::blocking).value();
  if (former && former != ours && is_url(*options.state) &&
      !options.command_changed) {  // Another worker came first.
    items.put(label_name, former, weir::blocking).value();
    refuse_changed_command();
  }
}

}  // namespace cli
