#include "batch/dry_run.hpp"

#include <filesystem>
#include <utility>
#include <vector>

#include "batch/limits.hpp"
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

  [[nodiscard]] bool left_in_doubt(const step& work, const item& input) const {
    return !work.is_repeatable() && has_send_mark(store, input);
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

/// Prints a line for each item or, under `-n`, for each group.
class planned_group {
 public:
  planned_group(step& work, int most_items, console& to) : work_(&work), most_items_(most_items), to_(&to) {}

  void add(const item& input, const action& alone) {
    if (most_items_ == 1) return to_->write(stream::out, alone.describe() + '\n');
    const double room = work_->room_for(input);
    if (std::ssize(items_) == most_items_ || room_taken_ + room > 1) print();
    room_taken_ += room;
    items_.push_back(input);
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

exit_code dry_run(const batch_options& options, item_reader& reader, step& work,
                  const limit_templates& templates) {
  console to;
  const std::optional<earlier_runs> earlier = read_earlier_runs(options, to);
  item_checker checker{options, work, templates, false, reader.input()};
  planned_group group{work, group_size(options), to};
  exit_code code = exit_code::success;
  for (;;) {
    if (!reader.has_buffered()) to.flush();
    std::optional<item> read = reader.next();
    for (const std::string& note : reader.take_notes()) to.say(note);
    if (!read) break;
    if (earlier && read->number == 1) checker.identify_rows_by(earlier->first_header, reader.header());
    const item_context context = checker.check(*std::move(read));
    const item& input = context.input;
    if (!context.ran_here || (earlier && earlier->have_done(input))) continue;
    try {
      const std::unique_ptr<action> planned = prepare_item(work, input);
      if (earlier && earlier->left_in_doubt(work, input)) throw item_error(in_doubt_reason);
      group.add(input, *planned);
    } catch (const item_error& refused) {
      to.say("would fail: " + shown_name(work, input) + ": " + work.masked(input, refused.what()));
      code = exit_code::some_failed;
    }
  }
  group.print();
  to.flush();
  return code;
}

}  // namespace cli
