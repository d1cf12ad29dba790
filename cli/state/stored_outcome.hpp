#pragma once

// An item's `result` in the store: a CBOR map. docs/stored-formats.md lists its keys, whose meaning can never
// change. A reader ignores keys that it does not know.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "output/outcome.hpp"

namespace cli {

/// Output that waits in the state for its turn to be printed.
struct unprinted_output {
  /// Both zero if the record holds it whole. Otherwise all of it is in this many named values.
  std::size_t out_pieces = 0;
  std::size_t err_pieces = 0;
  /// A random name of the process that is to print it.
  std::uint32_t owner = 0;
};

/// What a record says besides the outcome.
struct record_notes {
  std::optional<unprinted_output> unprinted{};
  /// The checkpoint that puts its output on disk, or 0 if it needs none.
  std::int64_t checkpoint = 0;
  /// Whether its output is rows of `--select` or `--format csv`. Stored only if the record has them exactly.
  bool has_rows = false;
};

struct stored_outcome {
  outcome ended;
  record_notes notes;
};

using secret_mask = std::function<std::string(std::string_view)>;

/// Output passes through `mask`, unless the record is all there is to print it from.
std::string encode(const outcome& ended, const record_notes& notes, const secret_mask& mask);

/// Quicker than `decode`, and never wrong when it says no.
bool may_be_unprinted(std::string_view bytes) noexcept;

/// Empty if it is not such a record.
std::optional<stored_outcome> decode(std::string_view bytes);

}  // namespace cli
