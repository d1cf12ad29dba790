#include <weir/virtual_time.hpp>

#include "runtime/execution/context.hpp"

namespace weir::inline WEIR_ABI {

virtual_time::virtual_time(asio::io_context& io)
    : io_(&io), context_(detail::context::of(io.get_executor())) {
  if (!context_->clock.begin_simulation()) {
    detail::throw_misuse("weir: this io_context already has a virtual_time");
  }
  start_ = context_->clock.now();
}

virtual_time::~virtual_time() { context_->clock.end_simulation(); }

void virtual_time::run() {
  io_->restart();
  for (io_->poll(); !io_->stopped(); io_->poll()) {
    // With no timer left, what remains is outside work, such as another thread's.
    if (!context_->clock.jump()) io_->run_one();
  }
}

std::chrono::nanoseconds virtual_time::elapsed() const noexcept { return context_->clock.now() - start_; }

}  // namespace weir::inline WEIR_ABI
