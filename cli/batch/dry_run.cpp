#include "batch/dry_run.hpp"

#include <filesystem>

#include "output/console.hpp"
#include "output/quoting.hpp"
#include "state/batch_label.hpp"
#include "state/location.hpp"

namespace cli {
namespace {

std::optional<weir::store> state_if_there(const batch_options& options, console& to) try {
  if (!options.state || (!is_url(*options.state) && !std::filesystem::exists(*options.state))) {
    return std::nullopt;
  }
  weir::store items = open_store(*options.state, {.read_only = true});
  check_label(items, options);
  return items;
} catch (const weir::error& unusable) {
  to.say(unusable.what() + std::string{"; listing every item"});
  return std::nullopt;
}

bool is_done(const weir::store& items, const item& input) {
  const std::optional<weir::record> found = items.find(id_of(input), weir::blocking).value();
  return found && found->state == weir::item_state::succeeded;
}

}  // namespace

exit_code dry_run(const batch_options& options, item_reader& reader, step& work) {
  console to;
  const std::optional<weir::store> state = state_if_there(options, to);
  exit_code code = exit_code::success;
  while (const std::optional<item> input = reader.next()) {
    for (const std::string& note : reader.take_notes()) to.say(note);
    try {
      if (!state || !is_done(*state, *input)) {
        to.write(stream::out, prepare_item(work, *input)->describe() + '\n');
      }
    } catch (const item_error& refused) {
      to.say("would fail: " + shortened(input->text) + ": " + refused.what());
      code = exit_code::some_failed;
    }
    if (!reader.has_buffered()) to.flush();
  }
  to.flush();
  return code;
}

}  // namespace cli
