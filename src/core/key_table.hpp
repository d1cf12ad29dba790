#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "core/limiter.hpp"
#include "core/wait_queue.hpp"

namespace weir::detail {

struct key_state {
  using by_turn = std::map<turn, key_state*>;
  using by_time = std::multimap<instant, key_state*>;
  enum class shelf : std::uint8_t { none, open, sleeping, idle, elsewhere };

  key_state(std::string_view key, const limiter_rules& rules) : name(key), limits(rules) {}

  std::string name;
  limiter limits;
  wait_queue waiting;
  std::size_t users = 0;          // Entries with this key, in any phase.
  std::int64_t stuck_weight = 0;  // Scratch space of the search for deadlocks.
  shelf filed_on = shelf::none;
  bool is_held_elsewhere = false;  // By other members of a shared limit.
  by_turn::iterator open_place{};
  by_time::iterator timed_place{};
};

/// Empty for an entry that has no key, or is `outside`.
inline std::string_view key_of(const entry& task) noexcept {
  return task.key != nullptr ? task.key->name : std::string_view{};
}

/// The keys in use. Each is filed by what its first waiting entry needs, so that keys held back cost
/// nothing when the next entry is chosen:
///
/// - open: only its turn;
/// - sleeping: a time;
/// - idle: it has no entries, and is erased once its past calls stop mattering;
/// - elsewhere: word from a shared limit;
/// - nowhere: one of its own calls to begin or end, which files it again.
class key_table {
 public:
  explicit key_table(limiter_rules rules) : rules_(std::move(rules)) {}

  /// Finds or makes a key, and counts one more user of it.
  key_state& use(std::string_view name);

  /// Must follow every change to a key. Erases a key that nothing needs.
  void refile(key_state& key, instant now);

  void advance(instant now);
  void set_slack(ticks slack) noexcept { rules_.slack = slack; }

  /// The first in turn among the entries that their keys let through.
  [[nodiscard]] entry* front() const noexcept {
    return open_.empty() ? nullptr : open_.begin()->second->waiting.front();
  }

  [[nodiscard]] instant next_wake() const noexcept {
    return sleeping_.empty() ? never : sleeping_.begin()->first;
  }
  [[nodiscard]] std::size_t size() const noexcept { return keys_.size(); }
  [[nodiscard]] std::size_t held_elsewhere() const noexcept { return held_elsewhere_; }

  template <class Visitor>
  void for_each(Visitor visit) const {
    for (const auto& [name, key] : keys_) visit(*key);
  }

 private:
  void unfile(key_state& key) noexcept;
  void erase(const key_state& key);

  limiter_rules rules_;
  std::unordered_map<std::string_view, std::unique_ptr<key_state>> keys_;  // Views of the keys' own names.
  key_state::by_turn open_;
  key_state::by_time sleeping_;
  key_state::by_time idle_;
  std::size_t held_elsewhere_ = 0;
};

}  // namespace weir::detail
