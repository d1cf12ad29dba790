#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace weir::detail {

/// When each key is to be asked for again.
class timer_queue {
 public:
  using time_point = std::chrono::steady_clock::time_point;

  /// An earlier time for the key stands.
  void add(const std::string& key, time_point due) {
    const auto found = by_key_.find(key);
    if (found != by_key_.end() && found->second->first <= due) return;
    remove(key);
    by_key_.emplace(key, by_time_.emplace(due, key));
  }

  void remove(const std::string& key) {
    if (const auto found = by_key_.extract(key)) by_time_.erase(found.mapped());
  }

  [[nodiscard]] bool empty() const noexcept { return by_time_.empty(); }

  [[nodiscard]] time_point next() const {
    return by_time_.empty() ? time_point::max() : by_time_.begin()->first;
  }

  std::vector<std::string> take_due(time_point now, std::size_t most) {
    std::vector<std::string> due;
    while (!by_time_.empty() && next() <= now && due.size() < most) {
      due.push_back(by_time_.begin()->second);
      remove(due.back());
    }
    return due;
  }

 private:
  using by_time = std::multimap<time_point, std::string>;

  by_time by_time_;
  std::unordered_map<std::string, by_time::iterator> by_key_;
};

}  // namespace weir::detail
