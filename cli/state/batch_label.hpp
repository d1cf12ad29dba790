#pragma once

// What a state says of the batch as a whole, in named values that docs/state.md lists.

#include <optional>
#include <string>

#include <weir/store.hpp>

#include "options.hpp"
#include "output/outcome.hpp"

namespace cli {

struct batch_label {
  work_kind kind;
  std::string command_digest;

  bool operator==(const batch_label&) const = default;
};

batch_label label_for(const batch_options& options);

/// Empty if the command has never used this store. Throws `fatal_error` for a newer version.
std::optional<batch_label> read_label(const weir::store& items);

/// Throws `fatal_error` if the store's items belong to another command. Returns whether it bears this label
/// already.
bool check_label(const weir::store& items, const batch_options& options);

/// `check_label`, and then writes it.
void affix_label(const weir::store& items, const batch_options& options);

/// What `status --failed` must put around the items.
inline constexpr const char* header_name = "weir.header";
inline constexpr const char* separator_name = "weir.separator";

}  // namespace cli
