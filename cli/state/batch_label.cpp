#include "state/batch_label.hpp"

#include <sstream>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "http/http_step.hpp"
#include "state/digest.hpp"
#include "state/listing.hpp"
#include "state/location.hpp"
#include "state/send_marks.hpp"
#include "state/stored_layout.hpp"

namespace cli {
namespace {

constexpr const char* label_name = "weir.command";
constexpr int label_version = 2;  // Also of the items' results.

std::string spelled(const batch_label& label) {
  return fmt::format("{} {} {}", label.version, label.kind == work_kind::run ? "run" : "http",
                     label.command_digest);
}

[[noreturn]] void refuse_changed_command() {
  throw fatal_error(
      exit_code::bad_usage,
      "the state belongs to a different command; add --command-changed to keep its finished items, "
      "or name another state to start afresh");
}

bool has_printed_pages(const weir::store& items) {
  bool is_found = false;
  for_each_record(items, std::nullopt,
                  [&](const weir::record& each) { is_found = is_found || !each.progress.empty(); });
  return is_found;
}

batch_label label_for(const batch_options& options) {
  // The braces decide what the rest means.
  std::string command = options.input.braces + '\0';
  if (const auto* http = std::get_if<http_options>(&options.work)) {
    return {label_version, work_kind::http, digest_of(command + command_identity(*http))};
  }
  const auto& run = std::get<run_options>(options.work);
  for (const std::string& word : run.command) command += word + '\0';
  command += run.output.value_or("");
  return {label_version, work_kind::run, digest_of(command)};
}

}  // namespace

std::optional<batch_label> read_label(const weir::store& items) {
  const std::optional<std::string> text = items.get(label_name, weir::blocking).value();
  if (!text) return std::nullopt;
  int version = 0;
  std::string kind;
  std::string digest;
  std::istringstream{*text} >> version >> kind >> digest;
  if (version < 1 || version > label_version) {
    throw fatal_error(exit_code::cannot_go_on,
                      fmt::format("the state's records have version {}, and need a newer weir", version));
  }
  return batch_label{version, kind == "run" ? work_kind::run : work_kind::http, digest};
}

label_match check_label(const weir::store& items, const batch_options& options) {
  // Counted first, since another worker labels the store before it adds to it.
  const weir::store_counts counts = items.counts(weir::blocking).value();
  const std::optional<batch_label> found = read_label(items);
  if (!found && counts != weir::store_counts{}) {
    throw fatal_error(exit_code::bad_usage, "the state holds the items of another program; name another one");
  }
  if (!found) return label_match::unused;
  const batch_label ours = label_for(options);
  if (found->kind == ours.kind && found->command_digest == ours.command_digest) return label_match::same;
  // So a mistyped command can be corrected. In Redis, another worker may be about to end an item.
  if (counts.succeeded + counts.failed == 0 && !is_url(*options.state) && !has_printed_pages(items)) {
    return label_match::unused;
  }
  if (!options.command_changed) refuse_changed_command();
  return label_match::changed_with_consent;
}

void write_label(const weir::store& items, const batch_options& options, bool is_repeatable) {
  const label_match match = check_label(items, options);
  const std::optional<batch_label> found = read_label(items);
  if (match == label_match::same && found && found->version == label_version) return;
  if (found && found->version == 1 && !is_repeatable) add_send_marks_to_version_1(items);
  if (match == label_match::unused && !is_url(*options.state)) erase_layout(items);

  const std::string ours = spelled(label_for(options));
  const std::optional<std::string> former = items.put(label_name, ours, weir::blocking).value();
  const bool has_lost_race =
      is_url(*options.state) && match == label_match::unused && former && former != ours;
  if (has_lost_race && !options.command_changed) {
    items.put(label_name, former, weir::blocking).value();
    refuse_changed_command();
  }
}

}  // namespace cli
