#pragma once

// An item's `result` in the store: a CBOR map. docs/state.md lists its keys, which are stored for good.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "output/outcome.hpp"

namespace cli {

/// Output that waits in the state for its turn to be printed.
struct unprinted_output {
  /// Both zero if the record holds it whole. Otherwise all of it is in so many named values.
  std::size_t out_pieces = 0;
  std::size_t err_pieces = 0;
  /// A random name of the process that is to print it.
  std::uint32_t keeper = 0;
};

struct stored_outcome {
  outcome ended;
  std::optional<unprinted_output> unprinted;
};

std::string encode(const outcome& ended, const std::optional<unprinted_output>& unprinted);

/// Quicker than `decode`, and never wrong when it says no.
bool may_be_unprinted(std::string_view bytes) noexcept;

/// Empty if it is not such a record.
std::optional<stored_outcome> decode(std::string_view bytes);

}  // namespace cli
