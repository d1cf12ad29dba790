#pragma once

#include <memory>

#include <weir/detail/task.hpp>

#include "durable/tracked_item.hpp"

namespace weir::detail::inline WEIR_ABI {

class dispatcher;

/// The task for a claimed item. Each of its attempts has the store mark the item as running, asks the task
/// queue whether the grant still stands, and only then calls the work. It tells `driver` of each step.
std::shared_ptr<task> make_item_task(std::shared_ptr<dispatcher> driver, item_ptr item, bool is_coroutine);

}  // namespace weir::detail::inline WEIR_ABI
