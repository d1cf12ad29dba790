#pragma once

// The scheduler's rules, written as plainly as possible: every question is answered by a scan.

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include <weir/detail/entry.hpp>

struct model {
  using phase = weir::detail::phase;

  struct rate {
    int calls;
    int window;
  };

  struct task {
    int priority = 0;
    int weight = 1;
    std::string key{};
    phase state = phase::outside;
    bool was_throttled = false;
    int arrival = 0;
    int grant = 0;
    int due = -1;  // Of its back-off or timeout.
  };

  struct call {
    int at;
    std::string key;
  };

  int limit = 1;
  int max_pending = 0;
  int per_key_limit = 1;
  std::vector<rate> rates{};
  std::vector<rate> per_key_rates{};
  bool paused = false;

  int now = 0;
  int events = 0;
  std::vector<task> tasks{};
  std::vector<call> calls{};
  std::map<std::string, int> paused_until{};  // The empty key stands for the queue.

  [[nodiscard]] std::vector<std::size_t> in(phase state) const {
    std::vector<std::size_t> found;
    for (std::size_t id = 0; id < tasks.size(); ++id) {
      if (tasks[id].state == state) found.push_back(id);
    }
    const auto turn = [&](std::size_t id) {
      const task& each = tasks[id];
      if (state == phase::waiting) return std::tuple{-each.priority, !each.was_throttled, each.arrival};
      if (state == phase::backing_off) return std::tuple{each.due, false, each.arrival};
      return std::tuple{0, false, state == phase::granted ? each.grant : each.arrival};
    };
    std::ranges::sort(found, {}, turn);
    return found;
  }

  [[nodiscard]] int pending() const {
    return static_cast<int>(in(phase::waiting).size() + in(phase::backing_off).size());
  }

  /// Whether the queue (for an empty `key`) or that key lets `candidate` start now.
  [[nodiscard]] bool allows(const std::string& key, const task& candidate) const {
    int weight = 0;
    int uncalled = 0;
    for (const task& each : tasks) {
      if (!key.empty() && each.key != key) continue;
      if (each.state == phase::granted || each.state == phase::running) weight += each.weight;
      if (each.state == phase::granted) ++uncalled;
    }
    if (weight > 0 && weight + candidate.weight > (key.empty() ? limit : per_key_limit)) return false;
    if (paused_until.contains(key) && paused_until.at(key) > now) return false;
    return std::ranges::all_of(key.empty() ? rates : per_key_rates, [&](const rate& each) {
      return uncalled + calls_within(each.window, key) < each.calls;
    });
  }

  [[nodiscard]] int calls_within(int window, const std::string& key) const {
    return static_cast<int>(std::ranges::count_if(
        calls, [&](const call& each) { return each.at > now - window && (key.empty() || each.key == key); }));
  }

  bool grant_one() {
    std::vector<std::string> held_back;
    for (const std::size_t id : in(phase::waiting)) {
      task& next = tasks[id];
      if (!next.key.empty() && (std::ranges::count(held_back, next.key) != 0 || !allows(next.key, next))) {
        held_back.push_back(next.key);
        continue;
      }
      if (paused || !allows("", next)) return false;
      next.state = phase::granted;
      next.grant = ++events;
      return true;
    }
    return false;
  }

  void join_line(std::size_t id) {
    tasks[id].state = phase::waiting;
    tasks[id].arrival = ++events;
    tasks[id].due = -1;
  }

  // Found by trying it.
  [[nodiscard]] bool has_room_for(std::size_t id) const {
    model trial = *this;
    trial.join_line(id);
    return pending() < max_pending || (trial.grant_one() && trial.tasks[id].state == phase::granted);
  }

  void settle_down() {
    for (;;) {
      if (grant_one()) continue;
      const std::vector<std::size_t> lobby = in(phase::awaiting_room);
      if (lobby.empty() || !has_room_for(lobby.front())) return;
      join_line(lobby.front());
    }
  }

  void add(const task& added, bool waits_for_room) {
    tasks.push_back(added);
    const std::size_t id = tasks.size() - 1;
    if (in(phase::awaiting_room).empty() && has_room_for(id)) return join_line(id);
    tasks[id].state = waits_for_room ? phase::awaiting_room : phase::outside;
    tasks[id].arrival = ++events;
  }

  /// Returns the running tasks whose timeouts pass.
  std::vector<std::size_t> advance(int by) {
    now += by;
    for (const std::size_t id : in(phase::backing_off)) {
      if (tasks[id].due <= now) join_line(id);
    }
    std::vector<std::size_t> overdue;
    for (const std::size_t id : in(phase::running)) {
      if (tasks[id].due < 0 || tasks[id].due > now) continue;
      tasks[id].due = -1;
      overdue.push_back(id);
    }
    return overdue;
  }

  void retry(std::size_t id, int delay) {
    tasks[id].was_throttled = false;
    join_line(id);
    if (delay == 0) return;
    tasks[id].state = phase::backing_off;
    tasks[id].due = now + delay;
  }

  void throttle(std::size_t id, int pause) {
    const std::string key = tasks[id].key;
    paused_until[key] = std::max(paused_until[key], now + pause);
    for (task& each : tasks) {
      if (each.state == phase::granted && (key.empty() || each.key == key)) each.state = phase::waiting;
    }
    tasks[id].was_throttled = true;
    join_line(id);
  }
};
