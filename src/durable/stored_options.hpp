#pragma once

// An item's options as a store keeps them: "PRIORITY WEIGHT COST TIMEOUT KEY_SIZE KEYNAME". The timeout is in
// nanoseconds, or 0 for none. The default options are empty.

#include <string>
#include <string_view>

#include <weir/options.hpp>

namespace weir::detail {

[[nodiscard]] std::string encode_options(const task_options& options);

/// Damaged bytes give options that every queue refuses.
[[nodiscard]] item_options decode_options(std::string_view bytes);

/// The priority by which a store orders its backlog.
[[nodiscard]] int stored_priority(int priority) noexcept;

}  // namespace weir::detail
