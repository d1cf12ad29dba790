#include "batch/dry_run.hpp"

#include <filesystem>
#include <utility>
#include <vector>

#include "batch/destinations.hpp"
#include "batch/limits.hpp"
#include "batch/repeats.hpp"
#include "output/console.hpp"
#include "state/batch_label.hpp"
#include "state/location.hpp"
#include "state/output_sync.hpp"
#include "state/send_marks.hpp"
#include "state/stored_layout.hpp"

namespace cli {
namespace {

struct earlier_runs {
  [[nodiscard]] bool have_done(const item& input) const {
    const std::optional<weir::record> found = store.find(id_of(input), weir::blocking).value();
    return found && found->state == weir::item_state::succeeded &&
           !(checkpoint && is_after_checkpoint(*found, *checkpoint));
  }

  weir::store store;
  std::string first_header;
  std::optional<std::int64_t> checkpoint;
};

std::optional<earlier_runs> read_earlier_runs(const batch_options& options, console& to) try {
  if (!options.state || (!is_url(*options.state) && !std::filesystem::exists(*options.state))) {
    return std::nullopt;
  }
  const weir::store items = read_store(*options.state, options.redis);
  if (check_label(items, options) == label_match::unused) return std::nullopt;
  return earlier_runs{items, read_layout(items).first_header, checkpoint_before_reboot(items)};
} catch (const weir::error& unusable) {
  to.say(unusable.what() + std::string{"; listing every item"});
  return std::nullopt;
}

/// The items of one command under `-n`.
class planned_group {
 public:
  planned_group(step& work, int most_items, console& to) : work_(&work), most_items_(most_items), to_(&to) {}

  void add(item input) {
    const double room = work_->room_for(input);
    if (std::ssize(items_) == most_items_ || room_taken_ + room > 1) print();
    room_taken_ += room;
    items_.push_back(std::move(input));
  }

  void print() {
    std::vector<const item*> all;
    all.reserve(items_.size());
    for (const item& each : items_) all.push_back(&each);
    if (!all.empty()) to_->write(stream::out, work_->prepare_group(all)->describe() + '\n');
    items_.clear();
    room_taken_ = 0;
  }

 private:
  step* work_;
  int most_items_;
  console* to_;
  std::vector<item> items_;
  double room_taken_ = 0;
};

}  // namespace

exit_code dry_run(const batch_options& options, item_reader& reader, step& work) {
  console to;
  const std::optional<earlier_runs> earlier = read_earlier_runs(options, to);
  repeat_finder repeats;
  destination_register destinations{options, work, reader.input()};
  planned_group group{work, group_size(options), to};
  exit_code code = exit_code::success;
  for (;;) {
    if (!reader.has_buffered()) to.flush();
    std::optional<item> input = reader.next();
    for (const std::string& note : reader.take_notes()) to.say(note);
    if (!input) break;
    if (earlier && input->number == 1) repeats.identify_rows_by(earlier->first_header, reader.header());
    if (options.state && repeats.is_repeat(*input)) continue;
    destinations.claim(*input);
    if (earlier && earlier->have_done(*input)) continue;
    try {
      const std::unique_ptr<action> planned = prepare_item(work, *input);
      if (earlier && !work.is_repeatable() && has_send_mark(earlier->store, *input)) {
        throw item_error(in_doubt_reason);
      }
      if (group_size(options) > 1) {
        group.add(*input);
      } else {
        to.write(stream::out, planned->describe() + '\n');
      }
    } catch (const item_error& refused) {
      to.say("would fail: " + shown_name(work, *input) + ": " + work.masked(*input, refused.what()));
      code = exit_code::some_failed;
    }
  }
  group.print();
  to.flush();
  return code;
}

}  // namespace cli
