// A task group in an arena of two threads. TBB has no handle on a single task, so each writes to a vector.

#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "sample.hpp"

namespace bench {
namespace {

double with_task_group(int adders, int count) {
  return nanoseconds_each(count, [&] {
    tbb::task_arena arena{plain_threads};
    in_shares(adders, count, [&](int share) {
      std::vector<int> results(static_cast<std::size_t>(share), -1);
      arena.execute([&] {
        tbb::task_group group;
        for (int next = 0; int& result : results) group.run([&result, id = next++] { result = id; });
        group.wait();
      });
      check(results, share);
    });
  });
}

}  // namespace

contenders tbb_peers() {
  return {{"TBB/plain", std::bind_front(with_task_group, 1)},
          {"TBB/crowd", std::bind_front(with_task_group, crowd)}};
}

}  // namespace bench
