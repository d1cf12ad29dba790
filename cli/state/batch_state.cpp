#include "state/batch_state.hpp"

#include <filesystem>

#include <fmt/core.h>
#include <asio/bind_executor.hpp>

#include "batch/limits.hpp"
#include "state/batch_label.hpp"
#include "state/listing.hpp"
#include "state/location.hpp"

namespace cli {
namespace {

constexpr const char* output_end_name = "weir.output-end";

}  // namespace

batch_state::batch_state(const batch_options& options, const weir::redis_options& redis,
                         const asio::any_io_executor& loop, weir::task_queue& tasks, const step& work,
                         const notice_sink& say)
    : is_shared(is_url(*options.state)),
      store(open_store(*options.state, redis)),
      queue(store, tasks),
      waiting(store,
              is_shared ? std::optional{std::chrono::ceil<clock::duration>(redis.lease)} : std::nullopt,
              options.limits.jobs),
      sync(store),
      work_(&work),
      holders_(loop, holder_options_for(options)) {
  write_label(store, options, work.is_repeatable());
  layout = read_layout(store);
  // A kill may have come between a table's header and its first item, but not before the layout was stored.
  continues_output_ = write_offset(STDOUT_FILENO) != 0 && has_layout(store);
  if (is_shared) return;

  if (const std::uint64_t lost = forget_unsynced_items(store); lost != 0) {
    say(
        fmt::format("the system went down during the last run, so its last {} items run again, in case their "
                    "output was lost",
                    lost));
  }
  if (options.output.results) {
    results = std::make_unique<results_file>(options, store);
  } else if (results_file::is_kept_by(store)) {
    throw fatal_error(exit_code::bad_usage,
                      "this state keeps its output in a file; add the same --results FILE");
  }

  if (!work.is_repeatable()) return;
  sync.begin_checkpoints();
  // We cannot know which files a command writes, but most are near the working folder.
  if (std::error_code deleted; options.kind() == work_kind::run) {
    sync.add_filesystem_of(std::filesystem::current_path(deleted));
  }
  for_each_record(store, weir::item_state::pending, [&](const weir::record& each) {
    if (each.crashes != 0) crashed_.insert(each.id);
  });
}

weir::durable_queue& batch_state::holding() {
  return holding_ ? *holding_ : holding_.emplace(store, holders_);
}

void batch_state::stop(const asio::any_io_executor& loop) {
  const auto ignored = asio::bind_executor(loop, [](const std::exception_ptr& /*unused*/) {});
  queue.stop(ignored);
  if (holding_) holding_->stop(ignored);
  holders_.close();
  holders_.clear();
}

std::string batch_state::record_of(const item& input, const outcome& ended, const record_notes& notes) const {
  return encode(ended, notes, [&](std::string_view text) { return work_->masked(input, text); });
}

asio::awaitable<void> batch_state::record_failure(const item& input, const outcome& ended) const {
  // Our claim has ended, so another worker may have run the item since.
  const auto only_if =
      ended.status == ending::interrupted ? weir::item_state::pending : weir::item_state::failed;
  const record_notes none;
  co_await store.set_result(id_of(input), record_of(input, ended, none), only_if);
}

bool batch_state::may_have_cut_line() const {
  return continues_output_ &&
         store.get(output_end_name, weir::blocking).value() != std::to_string(write_offset(STDOUT_FILENO));
}

asio::awaitable<void> batch_state::note_output_end(std::uint64_t offset) const {
  const std::optional<std::string> value = std::to_string(offset);
  (co_await store.put(output_end_name, value)).value();
}

}  // namespace cli
