#pragma once

// Keeps weir from repeating a request, such as a POST, that may have taken effect.
//
// A mark is put in the state, and synced, before the request is sent. It is erased once the outcome is known.
// So an item that already has a mark is in doubt: its last attempt was cut off.

#include <asio/awaitable.hpp>
#include <weir/store.hpp>

#include "input/item.hpp"

namespace cli {

inline constexpr const char* in_doubt_reason =
    "in doubt: its request was under way when weir was stopped or lost its lease, and may have taken effect. "
    "This run has not sent it again; the next run will, as would any run with --retry-all-methods";

/// Gives false if the item had a mark already.
asio::awaitable<bool> place_send_mark(const weir::store& items, const item& input);
asio::awaitable<void> erase_send_mark(const weir::store& items, const item& input);

[[nodiscard]] bool has_send_mark(const weir::store& items, const item& input);

/// Version 1 of the records had no marks. Gives one to each item that was cut off by a kill or a stop.
void add_send_marks_to_version_1(const weir::store& items);

}  // namespace cli
