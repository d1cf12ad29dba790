#pragma once

#include <memory>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

/// Runs the queue's granted tasks on the calling thread, until there are none or its time slice is spent.
void run_tasks(const std::shared_ptr<engine>& queue) noexcept;

}  // namespace weir::detail::inline WEIR_ABI
