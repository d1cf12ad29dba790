#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <weir/job.hpp>

namespace weir::inline WEIR_ABI {

/// Gives the jobs' results as a `std::vector<result<T>>` in the same order. They may be of different queues.
/// Throws `std::logic_error` if one is empty or has been waited for, and then takes none.
/// Cancelling the wait cancels every task, and completes once they have ended.
template <class T, class Token = detail::default_token>
[[nodiscard]] auto all_settled(std::vector<job<T>>&& jobs, Token&& token = {}) {
  for (job<T>& each : jobs) detail::access::unclaimed_task(each);  // Throws before any is taken.
  std::vector<detail::task_ref> tasks;
  tasks.reserve(jobs.size());
  for (job<T>& each : jobs) tasks.push_back(std::move(detail::access::unclaimed_task(each)));
  jobs = std::vector<job<T>>{};
  return detail::launch(std::make_shared<detail::results_wait<T>>(std::move(tasks)),
                        std::forward<Token>(token));
}

template <class T, class Token = detail::default_token>
auto all_settled(std::vector<job<T>>& jobs, Token&& token = {}) {
  static_assert(detail::always_false<T>, "weir: all_settled takes the jobs: pass std::move(jobs).");
  return weir::all_settled(std::move(jobs), std::forward<Token>(token));
}

}  // namespace weir::inline WEIR_ABI
