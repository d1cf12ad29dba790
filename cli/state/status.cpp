#include "state/status.hpp"

#include <charconv>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/text.hpp"
#include "output/console.hpp"
#include "output/json_record.hpp"
#include "output/quoting.hpp"
#include "state/batch_label.hpp"
#include "state/listing.hpp"
#include "state/location.hpp"
#include "state/run_summary.hpp"
#include "state/stored_layout.hpp"
#include "state/stored_outcome.hpp"

namespace cli {
namespace {

// An item may be a URL such as https://ann:secret@host/.
std::string without_password(std::string item) {
  const std::size_t scheme = item.find("://");
  if (scheme == std::string::npos) return item;
  const std::size_t start = scheme + 3;
  const std::size_t at = item.rfind('@', item.find_first_of("/?#", start));
  return at == std::string::npos || at < start ? item : item.replace(start, at - start, "***");
}

// The keys have the name with all but letters, digits and -._ percent-encoded. The URL may hold a password.
std::string drop_command(std::string_view url) {
  std::string name;
  for (std::string_view rest = url.substr(url.rfind("?name=") + 6); !rest.empty(); rest.remove_prefix(1)) {
    auto byte = static_cast<unsigned char>(rest.front());
    if (byte == '%') {
      std::from_chars(&rest[1], &rest[2] + 1, byte, 16);
      rest.remove_prefix(2);
    }
    const char letter = static_cast<char>(byte);
    name += is_ascii_alphanumeric(letter) || is_one_of(letter, "-._") ? std::string{letter}
                                                                      : fmt::format("%{:02X}", byte);
  }
  return fmt::format(
      "redis-cli -u URL --scan --pattern 'weir:{{{}}}:store*' | xargs -r redis-cli -u URL unlink", name);
}

// After a crash, or in the store of another program, an item may have only the store's own state and error.
std::optional<outcome> outcome_of(const weir::record& stored, bool is_labelled) {
  std::optional<stored_outcome> decoded = is_labelled ? decode(stored.result) : std::nullopt;
  const bool has_failed = stored.state == weir::item_state::failed;
  if (decoded && (!has_failed || decoded->ended.status != ending::interrupted)) {
    return std::move(decoded->ended);
  }
  if (has_failed) return outcome{.status = ending::failed, .error = stored.error};
  if (stored.state != weir::item_state::succeeded) return std::nullopt;
  outcome plain{.status = ending::ok};
  plain.last.out.append(stored.result);
  return plain;
}

void print_records(console& to, const weir::store& items, const std::optional<batch_label>& label,
                   bool only_failed) {
  for_each_record(items, only_failed ? std::optional{weir::item_state::failed} : std::nullopt,
                  [&](const weir::record& each) {
                    const std::optional<outcome> ended = outcome_of(each, label.has_value());
                    if (ended) {
                      write_json_record([&](std::string_view bytes) { to.write(stream::out, bytes); },
                                        label ? label->kind : work_kind::run, each.payload, *ended);
                    }
                  });
}

void print_summary(console& to, const weir::store& items, bool is_labelled) {
  run_summary summary;
  for_each_record(items, std::nullopt, [&](const weir::record& each) {
    const std::optional<outcome> ended = outcome_of(each, is_labelled);
    if (ended) summary.add(shortened(without_password(each.payload)), *ended);
  });
  to.write(stream::out, summary.text());
}

void print_failed(console& to, const weir::store& items) {
  const stored_layout layout = read_layout(items);
  if (!layout.header.empty()) to.write(stream::out, layout.header + layout.separator);
  for_each_record(items, weir::item_state::failed,
                  [&](const weir::record& each) { to.write(stream::out, each.payload + layout.separator); });
}

}  // namespace

void print_status(const status_options& options) {
  if (std::error_code fault;
      !is_url(options.state) && !std::filesystem::exists(options.state, fault) && !fault) {
    throw fatal_error(exit_code::bad_usage,
                      fmt::format("cannot read {}: No such file or directory", options.state));
  }
  const weir::store items = read_store(options.state, options.redis);
  const std::optional<batch_label> label = read_label(items);
  console to;
  if (options.is_json) {
    print_records(to, items, label, options.only_failed);
  } else if (options.only_failed) {
    print_failed(to, items);
  } else {
    const weir::store_counts counts = items.counts(weir::blocking).value();
    to.write(stream::out, fmt::format("{} succeeded, {} failed, {} running, {} pending\n", counts.succeeded,
                                      counts.failed, counts.running, counts.pending));
    if (options.is_summary) print_summary(to, items, label.has_value());
    if (is_url(options.state)) {
      to.say("to drop this state, once no worker uses it: " + drop_command(options.state));
    }
  }
  to.flush();
}

}  // namespace cli
