#pragma once

// The scheduler's rules, written as plainly as possible: every question is answered by a scan. Throughout,
// the empty key stands for the queue.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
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
    int cost = 1;
    std::string key{};
    phase state = phase::outside;
    bool goes_first = false;
    bool yields = false;
    int refusals = 0;
    int arrival = 0;
    int turn = 0;
    int grant = 0;
    int due = -1;       // Of its back-off or timeout.
    int start_by = -1;  // Until its first call.

    [[nodiscard]] int rank() const { return (-2 * priority) - (goes_first ? 1 : 0); }
  };

  struct call {
    int at;
    std::string key;
    int cost;
  };

  int limit = 1;
  int max_pending = 0;
  int per_key_limit = 1;
  int per_key_max_pending = 0;
  std::vector<rate> rates{};
  std::vector<rate> per_key_rates{};
  std::vector<rate> cost_rates{};
  std::vector<rate> per_key_cost_rates{};
  int throttle_pause = 0;
  int max_wait = 0;  // Or none.
  bool fair_keys = false;
  bool is_shared = false;  // With no other member, so that it changes nothing.
  bool paused = false;

  int now = 0;
  int events = 0;
  std::vector<task> tasks{};
  std::vector<call> calls{};
  std::map<std::string, int> paused_until{};
  std::map<std::string, int> own_limit{};
  std::map<std::string, int> last_turn{};
  std::map<std::string, std::size_t> awaited_retry{};

  [[nodiscard]] std::vector<std::size_t> in(phase state) const {
    std::vector<std::size_t> found;
    for (std::size_t id = 0; id < tasks.size(); ++id) {
      if (tasks[id].state == state) found.push_back(id);
    }
    const auto place = [&](std::size_t id) {
      const task& each = tasks[id];
      if (state == phase::waiting) return std::pair{each.yields ? 100 : each.rank(), each.arrival};
      if (state == phase::backing_off) return std::pair{each.due, each.arrival};
      return std::pair{0, state == phase::granted ? each.grant : each.arrival};
    };
    std::ranges::sort(found, {}, place);
    return found;
  }

  [[nodiscard]] int pending() const {
    return static_cast<int>(in(phase::waiting).size() + in(phase::backing_off).size());
  }

  [[nodiscard]] int pending_under(const std::string& key) const {
    return static_cast<int>(std::ranges::count_if(tasks, [&](const task& each) {
      return each.key == key && each.state >= phase::awaiting_room && each.state <= phase::backing_off;
    }));
  }

  [[nodiscard]] int limit_of(const std::string& key) const {
    if (key.empty()) return limit;
    return own_limit.contains(key) ? own_limit.at(key) : per_key_limit;
  }

  /// The calls in the last `window`, or their costs, with those that are granted.
  [[nodiscard]] int spent(int window, const std::string& key, bool of_cost) const {
    int sum = 0;
    for (const call& each : calls) {
      if (each.at > now - window && (key.empty() || each.key == key)) sum += of_cost ? each.cost : 1;
    }
    for (const task& each : tasks) {
      if (each.state == phase::granted && (key.empty() || each.key == key)) sum += of_cost ? each.cost : 1;
    }
    return sum;
  }

  /// Whether the queue or that key lets `candidate` start now.
  [[nodiscard]] bool allows(const std::string& key, const task& candidate) const {
    int weight = 0;
    for (const task& each : tasks) {
      if (each.state >= phase::granted && (key.empty() || each.key == key)) weight += each.weight;
    }
    if (weight > 0 && weight + candidate.weight > limit_of(key)) return false;
    if (paused_until.contains(key) && paused_until.at(key) > now) return false;
    if (awaited_retry.contains(key)) return false;
    const auto has_call = [&](const rate& each) { return spent(each.window, key, false) < each.calls; };
    const auto has_cost = [&](const rate& each) {
      return spent(each.window, key, true) + candidate.cost <= each.calls;
    };
    return std::ranges::all_of(key.empty() ? rates : per_key_rates, has_call) &&
           std::ranges::all_of(key.empty() ? cost_rates : per_key_cost_rates, has_cost);
  }

  /// The first waiting task of each key, and of those without one.
  [[nodiscard]] std::map<std::string, std::size_t> fronts() const {
    std::map<std::string, std::size_t> found;
    for (const std::size_t id : in(phase::waiting)) found.emplace(tasks[id].key, id);
    return found;
  }

  [[nodiscard]] int turn_of(const task& waiting) const {
    return std::max(waiting.turn, last_turn.contains(waiting.key) ? last_turn.at(waiting.key) : 0);
  }

  [[nodiscard]] std::optional<std::size_t> first_in_turn() const {
    std::vector<std::size_t> open;
    for (const auto& [key, id] : fronts()) {
      if (key.empty() || allows(key, tasks[id])) open.push_back(id);
    }
    if (open.empty()) return std::nullopt;
    return std::ranges::min(open, {}, [&](std::size_t id) {
      return std::tuple{tasks[id].yields && tasks[id].key.empty(), tasks[id].rank(), turn_of(tasks[id])};
    });
  }

  bool grant_one() {
    const std::optional<std::size_t> id = first_in_turn();
    if (!id || paused || !allows("", tasks[*id])) return false;
    task& next = tasks[*id];
    next.state = phase::granted;
    next.turn = turn_of(next);
    next.grant = ++events;
    if (fair_keys) last_turn[next.key] = events;
    return true;
  }

  void start_waiting(std::size_t id) {
    tasks[id].state = phase::waiting;
    tasks[id].arrival = tasks[id].turn = ++events;
    tasks[id].due = -1;
  }

  [[nodiscard]] bool could_start_now(const task& newcomer) const {
    const std::optional<std::size_t> first = first_in_turn();
    if (paused || (first && tasks[*first].rank() <= newcomer.rank()) || !allows("", newcomer)) return false;
    const auto all = fronts();
    const bool leads_its_key =
        !all.contains(newcomer.key) || newcomer.rank() < tasks[all.at(newcomer.key)].rank();
    return newcomer.key.empty() || (leads_its_key && allows(newcomer.key, newcomer));
  }

  [[nodiscard]] bool has_room_for(const task& newcomer) const {
    return pending() < max_pending || could_start_now(newcomer);
  }

  void settle_down() {
    for (;;) {
      if (grant_one()) continue;
      const std::vector<std::size_t> awaiting = in(phase::awaiting_room);
      if (awaiting.empty() || !has_room_for(tasks[awaiting.front()])) return;
      start_waiting(awaiting.front());
    }
  }

  /// A task that waits for room has no key, or its key has room.
  void add(const task& added, bool waits_for_room) {
    const bool key_has_room =
        added.key.empty() || pending_under(added.key) < per_key_max_pending || could_start_now(added);
    tasks.push_back(added);
    const std::size_t id = tasks.size() - 1;
    if (max_wait != 0) tasks[id].start_by = now + max_wait;
    if (key_has_room && in(phase::awaiting_room).empty() && has_room_for(added)) return start_waiting(id);
    tasks[id].state = waits_for_room ? phase::awaiting_room : phase::outside;
    tasks[id].arrival = ++events;
  }

  void remove(std::size_t id) {
    tasks[id].state = phase::outside;
    std::erase_if(awaited_retry, [&](const auto& each) { return each.second == id; });
  }

  void call_next(int timeout) {
    task& called = tasks[in(phase::granted).front()];
    called.state = phase::running;
    called.yields = false;
    called.start_by = -1;
    called.due = timeout == 0 ? -1 : now + timeout;
    calls.push_back({now, called.key, called.cost});
    for (const std::string& key : {std::string{}, called.key}) {
      for (const std::size_t id : in(phase::waiting)) {
        if (tasks[id].key != key || !tasks[id].yields) continue;
        tasks[id].yields = false;
        start_waiting(id);
      }
    }
  }

  /// Returns the running tasks whose timeouts pass.
  std::vector<std::size_t> advance(int by) {
    now += by;
    for (const std::size_t id : in(phase::backing_off)) {
      if (tasks[id].due > now) continue;
      remove(id);
      start_waiting(id);
    }
    for (task& each : tasks) {
      if (each.start_by >= 0 && each.start_by <= now) each.state = phase::outside;
    }
    std::vector<std::size_t> overdue;
    for (const std::size_t id : in(phase::running)) {
      if (tasks[id].due < 0 || tasks[id].due > now) continue;
      tasks[id].due = -1;
      overdue.push_back(id);
    }
    return overdue;
  }

  [[nodiscard]] bool keeps_order(const task& each) const {
    return !each.key.empty() && limit_of(each.key) == 1;
  }

  void retry(std::size_t id, int delay) {
    start_waiting(id);
    tasks[id].goes_first = keeps_order(tasks[id]);
    tasks[id].state = phase::backing_off;
    tasks[id].due = now + delay;
    if (keeps_order(tasks[id])) awaited_retry.emplace(tasks[id].key, id);
  }

  void pause(const std::string& key, int length) {
    paused_until[key] = std::max(paused_until[key], now + length);
    for (task& each : tasks) {
      if (each.state != phase::granted || (!key.empty() && each.key != key)) continue;
      each.state = phase::waiting;
      last_turn[each.key] = std::min(last_turn[each.key], each.turn);
    }
  }

  void throttle(std::size_t id) {
    pause(tasks[id].key, throttle_pause);
    tasks[id].goes_first = true;
    tasks[id].yields = ++tasks[id].refusals % 2 == 0 && !keeps_order(tasks[id]);
    start_waiting(id);
  }
};
