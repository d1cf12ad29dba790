// How long the scheduler's lock is held at most while the pacer finds a limit. Its plans are made outside it.

#include <algorithm>
#include <chrono>
#include <deque>
#include <memory>
#include <utility>

#include "core/scheduler.hpp"
#include "sample.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using namespace weir::detail;

// Calls a service that allows so many calls in any second, one after another, for as long as it takes to be
// refused 20 times. Gives the longest that one step kept the scheduler busy.
double longest_step(int allowed) {
  scheduler core{{.limit = 1}};
  double longest = 0;
  const auto under_lock = [&](auto step) { longest = std::max(longest, nanoseconds_each(1, step)); };
  std::deque<instant> accepted;
  entry caller;
  while (core.throttles() < 20) {
    if (caller.state == phase::outside) {
      caller.renew();
      core.add_when_room(caller, {});
    }
    under_lock([&] { core.grant(); });
    if (core.has_computation()) {
      std::unique_ptr<computation> plan = core.take_computation();
      plan->run();
      under_lock([&] { core.complete(std::move(plan)); });
      continue;
    }
    if (caller.state != phase::granted) {
      core.advance(core.next_wake());
      continue;
    }

    const instant now = core.now();
    while (!accepted.empty() && accepted.front() + 1s <= now) accepted.pop_front();
    attempt_report report;
    if (std::cmp_equal(accepted.size(), allowed)) {
      const weir::failure refusal = weir::throttled(accepted.front() + 1s - now);
      report = report_failure({}, caller, access::cause_in(refusal), stop_reason::none);
    } else {
      accepted.push_back(now);
    }
    under_lock([&] {
      scheduler::begin(caller);
      core.record_call(caller);
      if (core.end_attempt(caller, report).settles) core.finish(caller);
      core.advance(now + 10us);
    });
  }
  return longest;
}

}  // namespace

contenders pacer_contenders() { return {{"pacer/signal", longest_step}}; }

}  // namespace bench
