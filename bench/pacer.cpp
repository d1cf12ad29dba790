// How long the adaptive pacer holds the queue's lock when it weighs a refusal.

#include <algorithm>
#include <chrono>
#include <deque>
#include <utility>

#include "core/limiter.hpp"
#include "sample.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;
using namespace weir::detail;

// Calls a service that allows so many calls in any second, one after another, for as long as it takes to be
// refused 20 times. Gives the longest that one call kept the limiter busy.
double longest_step(int allowed) {
  const limiter_rules rules{.limit = 1, .rates = {}, .spare_records = 1024};
  limiter paced{rules};
  const entry caller;
  std::deque<instant> accepted;
  instant now{};
  double longest = 0;
  for (int refusals = 0; refusals < 20;) {
    now = std::max(now + 10us, paced.opens_at());
    while (!accepted.empty() && accepted.front() + 1s <= now) accepted.pop_front();
    const bool is_refused = std::cmp_equal(accepted.size(), allowed);
    const auto step = [&] {
      paced.enter(caller);
      paced.record_call(now);
      const pacer::call made{paced.calls_made(), 1};
      if (is_refused) {
        paced.note_refusal({made, now, accepted.front() + 1s - now, true}, true);
      } else {
        paced.note_success(made, now);
      }
      paced.leave(caller);
    };
    longest = std::max(longest, nanoseconds_each(1, step));
    if (is_refused) {
      ++refusals;
    } else {
      accepted.push_back(now);
    }
  }
  return longest;
}

}  // namespace

contenders pacer_contenders() { return {{"pacer/signal", longest_step}}; }

}  // namespace bench
