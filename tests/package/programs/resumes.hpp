#pragma once

#include <atomic>
#include <functional>
#include <string>

#include <weir/durable_queue.hpp>
#include <weir/weir.hpp>

/// Runs a batch of five, and then one of six on the store opened anew, which should leave only one to do.
inline bool resumes(const std::function<weir::store()>& open, const weir::queue_options& options) {
  const auto calls_for_batch_of = [&](int size) {
    std::atomic<int> calls = 0;
    weir::task_queue queue{options};
    weir::durable_queue batch{open(), queue, [&calls](const std::string& /*payload*/) { ++calls; }};
    for (int id = 0; id < size; ++id) batch.add(std::to_string(id), "a payload", weir::blocking);
    batch.on_idle(weir::blocking);
    return calls.load();
  };
  return calls_for_batch_of(5) == 5 && calls_for_batch_of(6) == 1;
}
