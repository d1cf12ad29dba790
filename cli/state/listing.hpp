#pragma once

#include <functional>
#include <optional>

#include <weir/store.hpp>

namespace cli {

inline void for_each_record(const weir::store& items, std::optional<weir::item_state> only,
                            const std::function<void(const weir::record&)>& visit) {
  weir::list_options wanted{.state = only};
  do {
    const weir::page listed = items.list(wanted, weir::blocking).value();
    for (const weir::record& each : listed.records) visit(each);
    wanted.after = listed.cursor;
  } while (wanted.after);
}

}  // namespace cli
