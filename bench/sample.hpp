#pragma once

// How a sample is taken and checked.

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace bench {

/// Each runs the given number of tasks, and returns nanoseconds.
using contenders = std::map<std::string, std::function<double(int)>>;
contenders weir_contenders();
contenders pacer_contenders();
contenders asio_peers();
contenders mutex_pool_peers();
contenders tbb_peers();

inline constexpr int plain_threads = 2;  // That run plain functions.
inline constexpr int crowd = 4;          // Threads that add at once.

/// Checks that result `i` is `i`, for all of `count`.
template <class Results, class Read = std::identity>
void check(Results& results, int count, Read read = {}) {
  int expected = 0;
  for (auto& each : results) {
    if (read(each) != expected++) throw std::runtime_error("a result is wrong");
  }
  if (expected != count) throw std::runtime_error("results are missing");
}

template <class Work>
double nanoseconds_each(int count, Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / count;
}

/// Calls `work(count / threads)` on that many threads, of which this is one.
template <class Work>
void in_shares(int threads, int count, Work work) {
  std::vector<std::jthread> others;
  for (int i = 1; i < threads; ++i) others.emplace_back(work, count / threads);
  work(count / threads);
}

/// Each adder gives its share of plain functions to `add`, and then calls `get` on all that it got back.
template <class Add>
void add_and_get(int adders, int count, Add add) {
  in_shares(adders, count, [&](int share) {
    const auto add_one = [&](int id) { return add([id] { return id; }); };
    std::vector<decltype(add_one(0))> handles;
    handles.reserve(static_cast<std::size_t>(share));
    for (int id = 0; id < share; ++id) handles.push_back(add_one(id));
    check(handles, share, [](auto& each) { return each.get(); });
  });
}

}  // namespace bench
