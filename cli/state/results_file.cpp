#include "state/results_file.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <sstream>
#include <unordered_set>
#include <utility>
#include <variant>

#include <fmt/core.h>
#include <asio/post.hpp>
#include <asio/use_awaitable.hpp>

#include "output/checksum.hpp"
#include "state/digest.hpp"
#include "state/listing.hpp"
#include "state/output_sync.hpp"
#include "state/stored_outcome.hpp"

namespace cli {
namespace {

constexpr const char* results_name = "weir.results";

// Of the flags that decide what an item's output looks like.
std::string format_digest_of(const batch_options& options) {
  const output_options& output = options.output;
  std::string format = fmt::format("{:d}{:d}{:d}", output.is_json, output.is_csv, output.is_tagged);
  for (const std::string& each : output.selections) format += '\0' + each;
  if (const auto* http = std::get_if<http_options>(&options.work)) {
    format += '\n' + http->paging.each.value_or("");
  }
  return digest_of(format);
}

// A POST is done even if its output could not be written. The state then has that, for the next run.
std::uint64_t count_unprinted(const weir::store& items) {
  std::uint64_t count = 0;
  for_each_record(items, weir::item_state::succeeded, [&](const weir::record& each) {
    const std::optional<stored_outcome> stored = decode(each.result);
    if (stored && stored->notes.unprinted) ++count;
  });
  return count;
}

}  // namespace

results_file::results_file(const batch_options& options, const weir::store& items)
    : store_(items),
      file_(*options.output.results),
      keeps_order_(options.output.keeps_order),
      status_{.boot = this_boot(),
              .name_digest = digest_of(std::filesystem::path{file_.name()}.filename().string()),
              .format_digest = format_digest_of(options)},
      journal_(items, 0) {
  status stored;
  std::istringstream{items.get(results_name, weir::blocking)->value_or("")} >> stored.journal >>
      stored.phase >> stored.boot >> stored.name_digest >> stored.format_digest;
  journal_ = {items, stored.journal};
  contents found = read_journal();
  if (stored.phase == "replacing" && (!found.is_whole || found.end != file_.size())) {
    journal_ = journal_.other();
    found = read_journal();
  }
  check(found, stored);

  // Without a success, the file holds nothing that is worth keeping. So a mistyped flag can be corrected.
  if (!found.has_successes) found = {.is_whole = false};
  if (!found.is_whole) copy_journal_up_to(found.end);
  store_status("open");
  store_.sync(weir::blocking);
  file_.become_output(found.end);
  size_at_start_ = found.end;
  may_need_rewrite_ = keeps_order_ || found.has_successes;
}

bool results_file::is_kept_by(const weir::store& items) {
  return items.get(results_name, weir::blocking)->has_value();
}

results_file::contents results_file::read_journal() {
  std::unordered_set<std::string> pending;
  for_each_record(store_, weir::item_state::pending,
                  [&](const weir::record& each) { pending.insert(segment_key(each.id)); });
  contents found;
  finished_.clear();
  header_ = {};
  journal_.read([&](const segment& each) {
    const bool is_last_page = each.kind == segment::role::last_page;
    found.has_successes = found.has_successes || is_last_page || each.kind == segment::role::page;
    checksum sum;
    found.is_whole = found.is_whole &&
                     file_.read(each.offset, each.length, [&](std::string_view bytes) { sum.add(bytes); }) &&
                     sum.value() == each.checksum;
    if (!found.is_whole) return;
    found.end = std::max(found.end, each.offset + each.length);
    if (each.kind == segment::role::header) header_ = each;
    if (is_last_page) ++found.finished_items;
    if (!pending.contains(each.key)) return;
    finished_.erase(each.key);
    if (is_last_page) finished_.emplace(each.key, each);
  });
  return found;
}

void results_file::check(const contents& found, const status& stored) const {
  const std::uint64_t succeeded = store_.counts(weir::blocking)->succeeded;
  if (succeeded != 0 && stored.boot.empty()) {
    file_.refuse(
        "this state's earlier output went to standard output; go on without --results, or with a new state");
  }
  const bool was_cut_off = stored.phase == "open" && stored.name_digest == status_.name_digest;
  const bool has_lost_power = was_cut_off && stored.boot != status_.boot;
  const bool is_ours = (found.is_whole || has_lost_power) && (found.end == file_.size() || was_cut_off);
  if (!found.has_successes && (is_ours || file_.size() == 0)) return;
  if (!found.has_successes) file_.refuse("it is not this state's; remove it, or name another file");
  if (!is_ours ||
      (found.finished_items < succeeded && found.finished_items + count_unprinted(store_) < succeeded)) {
    file_.refuse(
        fmt::format("it {} the results that this state wrote; bring that file back, or start afresh with a "
                    "new state and file",
                    file_.size() == 0 ? "lacks" : "differs from"));
  }
  if (stored.format_digest != status_.format_digest) {
    file_.refuse(
        "it was written with another --format, --select, --each or --tag; use those, or a new state and "
        "file");
  }
}

void results_file::copy_journal_up_to(std::int64_t end) {
  results_journal kept = journal_.other();
  kept.clear();
  bool is_kept = end != 0;
  journal_.read([&](const segment& each) {
    is_kept = is_kept && each.offset + each.length <= end;
    if (is_kept) kept.append(each);
  });
  kept.flush();
  journal_ = std::move(kept);
  if (end == 0) header_ = {};
}

bool results_file::needs_header(std::string_view header) {
  if (size_at_start_ == 0) return true;
  checksum sum;
  sum.add(header);
  if (header_.length == std::ssize(header) && header_.checksum == sum.value()) return false;
  file_.refuse("its columns are not those of this input; use the same ones, or a new state and file");
}

void results_file::note_read(const item& input) {
  if (keeps_order_) order_.add_to_input(segment_key(id_of(input)));
}

std::optional<spool> results_file::take_finished(const item& input) {
  if (finished_.empty()) return std::nullopt;
  const auto found = finished_.extract(segment_key(id_of(input)));
  if (!found) return std::nullopt;
  spool bytes;
  file_.read(found.mapped().offset, found.mapped().length,
             [&](std::string_view piece) { bytes.append(piece); });
  return bytes;
}

asio::awaitable<void> results_file::add(segment written) {
  written.offset += size_at_start_;
  journal_.append(written);
  // The items that were printed together are stored together.
  const asio::any_io_executor loop = co_await asio::this_coro::executor;
  co_await asio::post(loop, asio::use_awaitable);
  journal_.flush();
}

void results_file::finish() {
  std::int64_t end = 0;
  bool is_in_place = true;
  if (may_need_rewrite_) {
    journal_.flush();
    journal_.read([&](const segment& each) { order_.add(each); });
    order_.for_each_current(keeps_order_, [&](const segment& each) {
      is_in_place = is_in_place && (each.length == 0 || each.offset == end);
      end += each.length;
    });
    if (!is_in_place || end != file_.size()) rewrite();
  }
  file_.sync();
  store_status("closed");
  journal_.other().clear();
}

void results_file::rewrite() {
  results_journal rewritten = journal_.other();
  rewritten.clear();
  file_.write_replacement([&](const std::function<void(std::string_view)>& write) {
    std::int64_t end = 0;
    order_.for_each_current(keeps_order_, [&](segment each) {
      if (!file_.read(each.offset, each.length, write)) file_.refuse("it was cut short during the run");
      each.offset = std::exchange(end, end + each.length);
      rewritten.append(each);
    });
  });
  rewritten.flush();
  store_status("replacing");
  store_.sync(weir::blocking);
  file_.replace();
  journal_ = std::move(rewritten);
}

void results_file::store_status(const char* phase) {
  const std::string text = fmt::format("{} {} {} {} {}", journal_.number(), phase, status_.boot,
                                       status_.name_digest, status_.format_digest);
  store_.put(results_name, text, weir::blocking).value();
}

}  // namespace cli
