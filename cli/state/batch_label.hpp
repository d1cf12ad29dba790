#pragma once

// A state's label says which command it belongs to, and which version its records have.

#include <cstdint>
#include <optional>
#include <string>

#include <weir/store.hpp>

#include "options.hpp"

namespace cli {

struct batch_label {
  int version;
  work_kind kind;
  std::string command_digest;
};

/// Empty if the command has never used this store. Throws `fatal_error` for a newer version.
std::optional<batch_label> read_label(const weir::store& items);

enum class label_match : std::uint8_t {
  same,
  changed_with_consent,
  unused,  // The state is new, or its command never ended an item.
};

/// Throws `fatal_error` if the store's items belong to another command.
label_match check_label(const weir::store& items, const batch_options& options);

/// Checks the label, upgrades older records, and labels the state as this command's.
void write_label(const weir::store& items, const batch_options& options, bool is_repeatable);

}  // namespace cli
