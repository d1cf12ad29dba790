#pragma once

// The keys in use. Each is filed by what its first waiting entry needs, so that keys which are held back cost
// nothing when the next entry is chosen. `refile` follows every change to a key, and puts it where it
// belongs.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/idle_keys.hpp"
#include "core/limiter.hpp"
#include "core/wait_queue.hpp"

namespace weir::detail {

/// Where a key is filed.
enum class key_status : std::uint8_t {
  unfiled,         // Nothing waits, or one of its own calls must begin or end first.
  open,            // Its first entry needs only its turn.
  sleeping,        // Its first entry needs a time.
  rejecting,       // Its first entry is to fail without being called.
  held_elsewhere,  // Its first entry needs word from a shared limit.
  idle,            // It has no entries, and is erased once what it knows stops mattering.
};

/// The link is for the scheduler's list of keys that may have room for an entry that awaits it.
struct key_state : link<key_state> {
  /// Sorts by turn or, with a time in the place of the rank, by time.
  using index = std::multimap<turn, key_state*>;

  key_state(std::string_view key, const limiter_rules& rules);

  /// Those that count against `per_key_max_pending`.
  [[nodiscard]] std::int64_t pending() const noexcept {
    return entries - limits.holders() - entries_awaiting_room;
  }
  /// With a limit of 1, its tasks run in order even if one is called again.
  [[nodiscard]] bool keeps_order() const noexcept { return limits.rules().limit == 1; }

  std::string name;
  limiter limits;
  wait_queue waiting;
  list<entry> awaiting_room;  // Under `per_key_max_pending`.
  std::int64_t entries = 0;   // In any phase.
  std::int64_t entries_awaiting_room = 0;
  std::size_t users = 0;                 // Its entries, and whoever else keeps it in memory.
  const entry* awaited_retry = nullptr;  // Backs off, and nothing of the key may pass it.
  std::int64_t stuck_weight = 0;         // Scratch space of the search for deadlocks.
  bool is_held_elsewhere = false;        // By other members of a shared limit.

  key_status status = key_status::unfiled;
  index::iterator place{};
  index::node_type node;  // Moves from index to index, so that filing never allocates.
};

/// Empty for an entry that has no key, or is `outside`.
inline std::string_view key_of(const entry& task) noexcept {
  return task.key != nullptr ? task.key->name : std::string_view{};
}

class key_table {
 public:
  explicit key_table(limiter_rules rules) : rules_(std::move(rules)) {}

  /// Finds or makes a key, and counts one more user of it.
  key_state& use(std::string_view name);

  /// Erases a key that nothing needs.
  void refile(key_state& key, instant now) noexcept;

  void advance(instant now);
  void set_slack(ticks slack) noexcept;

  /// `key` is in use, and must be refiled.
  void set_limits(key_state& key, const key_limits& limits);
  [[nodiscard]] const limiter_rules& rules_of(std::string_view name) const noexcept;

  // Each is null if there is none.
  /// The first in turn among the keys that let their first entries through.
  [[nodiscard]] key_state* first_open() const noexcept { return first_in(open_); }
  [[nodiscard]] key_state* first_to_wake() const noexcept { return first_in(sleeping_); }
  [[nodiscard]] key_state* first_rejecting() const noexcept { return first_in(rejecting_); }

  [[nodiscard]] instant next_wake() const noexcept {
    return sleeping_.empty() ? never : instant{sleeping_.begin()->first.rank};
  }
  [[nodiscard]] std::size_t size() const noexcept { return keys_.size() + packed_.size(); }
  [[nodiscard]] std::size_t held_elsewhere() const noexcept { return held_elsewhere_.size(); }

  /// Leaves out some idle keys.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (const auto& [name, key] : keys_) visit(*key);
  }

 private:
  static key_state* first_in(const key_state::index& filed) noexcept {
    return filed.empty() ? nullptr : filed.begin()->second;
  }
  key_state::index& index_for(key_status status) noexcept;
  void file(key_state& key, key_status status, turn place) noexcept;
  void unfile(key_state& key) noexcept;
  void retire(key_state& key, instant now) noexcept;

  limiter_rules rules_;
  std::map<std::string, limiter_rules, std::less<>> own_rules_;
  std::unordered_map<std::string_view, std::unique_ptr<key_state>> keys_;  // Views of the keys' own names.
  idle_keys packed_;
  key_state::index open_;
  key_state::index sleeping_;
  key_state::index rejecting_;
  key_state::index held_elsewhere_;
  key_state::index idle_;
};

}  // namespace weir::detail
