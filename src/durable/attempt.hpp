#pragma once

#include <memory>

#include <weir/detail/item_work.hpp>
#include <weir/detail/task.hpp>
#include <weir/store.hpp>

#include "durable/tracked_item.hpp"

namespace weir::detail::inline WEIR_ABI {

class dispatcher;

/// What a durable queue's tasks keep alive after it has been destroyed. The last owner may run user code and
/// close the store, so the dispatcher, which the store's thread may be the last to hold, is not an owner.
struct durable_parts {
  store items;
  std::shared_ptr<item_work> handler;  // May be null.
};

/// Makes the task for a claimed item, and sets `item.attempt`. Each of its attempts first has the item marked
/// as running. It reports to `reports_to` when it is called and when it has settled.
task_ref make_attempt(std::shared_ptr<dispatcher> reports_to, std::shared_ptr<durable_parts> parts,
                      tracked_item& item);

}  // namespace weir::detail::inline WEIR_ABI
