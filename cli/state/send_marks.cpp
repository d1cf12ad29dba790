#include "state/send_marks.hpp"

#include <optional>
#include <string>

#include "state/digest.hpp"
#include "state/listing.hpp"
#include "state/stored_outcome.hpp"

namespace cli {
namespace {

std::string name_of_send_mark(const std::string& id) { return "weir.sending/" + digest_of(id); }

bool was_cut_off(const weir::record& unfinished) {
  if (unfinished.crashes != 0 || unfinished.state == weir::item_state::running) return true;
  const std::optional<stored_outcome> stored = decode(unfinished.result);
  return stored && stored->ended.status == ending::interrupted && stored->ended.last.http_status != 429;
}

}  // namespace

asio::awaitable<bool> place_send_mark(const weir::store& items, const item& input) {
  const std::optional<std::string> mark = "";
  const auto former = co_await items.put(name_of_send_mark(id_of(input)), mark);
  if (former->has_value()) co_return false;
  co_await items.sync();
  co_return true;
}

asio::awaitable<void> erase_send_mark(const weir::store& items, const item& input) {
  const std::optional<std::string> nothing;
  (co_await items.put(name_of_send_mark(id_of(input)), nothing)).value();
}

bool has_send_mark(const weir::store& items, const item& input) {
  return items.get(name_of_send_mark(id_of(input)), weir::blocking)->has_value();
}

void add_send_marks_to_version_1(const weir::store& items) {
  for (const weir::item_state unfinished : {weir::item_state::pending, weir::item_state::running}) {
    for_each_record(items, unfinished, [&](const weir::record& each) {
      if (was_cut_off(each)) items.put(name_of_send_mark(each.id), "", weir::blocking).value();
    });
  }
}

}  // namespace cli
