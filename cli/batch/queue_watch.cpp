#include "batch/queue_watch.hpp"

#include <unistd.h>

#include <system_error>
#include <utility>

#include <weir/trace.hpp>

#include "exit_code.hpp"

namespace cli {

void queue_watch::hear(const weir::event& heard) {
  const std::scoped_lock lock{mutex_};
  switch (heard.kind) {
    case weir::event::added: ++now_.waiting; break;
    case weir::event::settled: --now_.waiting; break;
    case weir::event::started:
      --now_.waiting;
      ++now_.running;
      break;
    case weir::event::ended:
      --now_.running;
      ++now_.waiting;
      break;
    case weir::event::held:
      now_.held_by = heard.reason;
      now_.until = heard.until;
      break;
  }
}

queue_watch::view queue_watch::now() const {
  const std::scoped_lock lock{mutex_};
  return now_;
}

event_listener listener_for(const output_options& output, std::shared_ptr<queue_watch> watch) {
  event_listener trace;
  try {
    if (output.trace) trace = weir::trace_to(*output.trace);
  } catch (const std::system_error& refused) {
    throw fatal_error(exit_code::bad_usage,
                      "cannot write " + *output.trace + ": " + refused.code().message());
  }
  if (output.is_quiet || ::isatty(STDERR_FILENO) == 0) return trace;
  return [trace = std::move(trace), watch = std::move(watch)](const weir::event& heard) {
    watch->hear(heard);
    if (trace) trace(heard);
  };
}

}  // namespace cli
