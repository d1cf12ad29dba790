#include "runtime/make_engine.hpp"

#include <stdexcept>
#include <utility>

#include "runtime/run_loop.hpp"
#include "runtime/shared_link.hpp"
#include "validate.hpp"

namespace weir::detail::inline WEIR_ABI {

std::shared_ptr<engine> make_engine(const asio::any_io_executor& executor, queue_options options) {
  validate(options);
  if (!executor) throw std::invalid_argument("weir: executor must not be null");
  auto made = std::make_shared<engine>(executor_for_queue(executor), std::move(options), &run_tasks);
  if (!made->home().add_user(made)) {
    made->shut_down();
    made->release_executor();
  } else if (made->options().shared) {
    shared_link::join(made);
  }
  return made;
}

}  // namespace weir::detail::inline WEIR_ABI
