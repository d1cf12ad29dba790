#include <weir/attempt.hpp>

#include <memory>

#include "runtime/engine.hpp"
#include "validate.hpp"

namespace weir::inline WEIR_ABI {
namespace {

template <class Statement>
void tell_scheduler(attempt& speaker, Statement statement) {
  auto& self = static_cast<detail::runner&>(speaker);  // Every attempt is a runner.
  self.queue->update([&](detail::queue_state& state) {
    if (self.current == nullptr) return;
    state.read_clock();
    statement(state.core(), *self.current);
  });
}

}  // namespace

void attempt::report(const quota& stated) {
  tell_scheduler(*this,
                 [&](detail::scheduler& core, detail::task& running) { core.note_quota(running, stated); });
}

void attempt::set_cost(detail::integer cost) {
  detail::validate_cost(cost);
  tell_scheduler(*this,
                 [&](detail::scheduler& core, detail::task& running) { core.set_cost(running, cost); });
}

}  // namespace weir::inline WEIR_ABI
