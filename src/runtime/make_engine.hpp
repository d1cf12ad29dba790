#pragma once

#include <memory>

#include <weir/options.hpp>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

/// An engine with its run loop, known to its context, and a member of its shared limit if it has one.
/// Throws `std::invalid_argument`, naming a bad option.
std::shared_ptr<engine> make_engine(const asio::any_io_executor& executor, queue_options options);

}  // namespace weir::detail::inline WEIR_ABI
