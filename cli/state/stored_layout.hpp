#pragma once

// What a state remembers of the form of its input.

#include <string>

#include <asio/awaitable.hpp>
#include <weir/store.hpp>

namespace cli {

struct stored_layout {
  /// The header of the first table that the state was given. Rows are known by its columns.
  std::string first_header;
  /// Of the latest input, for `weir status --failed`. The header is empty unless that was a table.
  std::string header;
  std::string separator = "\n";
};

/// Whether a run has read any input.
bool has_layout(const weir::store& items);
stored_layout read_layout(const weir::store& items);
asio::awaitable<void> write_layout(const weir::store& items, const stored_layout& layout);
void erase_layout(const weir::store& items);

}  // namespace cli
