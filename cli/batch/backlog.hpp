#pragma once

// Keeps a key that is held back from filling the window: its further items wait on disk, and reading goes on.

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include "batch/item_context.hpp"
#include "system/temporary_database.hpp"

namespace cli {

class backlog {
 public:
  /// `share` is how many items of one key are enough to keep it busy.
  explicit backlog(std::int64_t share) : share_(share) {}

  // For each item that enters or leaves the window.
  void note_entered(const std::string& key);
  void note_left(const std::string& key);

  [[nodiscard]] bool has_share(const std::string& key) const { return counts_of(key).inside >= share_; }
  [[nodiscard]] bool holds(const std::string& key) const { return counts_of(key).stored != 0; }
  [[nodiscard]] bool is_full() const noexcept { return bytes_ >= most_bytes; }

  /// Keeps what was known of the item before it entered the window, but for its destinations.
  void push(const item_context& context);

  /// The key's oldest item. It must hold one.
  item_context pop(const std::string& key);

 private:
  /// An endless input must not fill the disk.
  static constexpr std::uint64_t most_bytes = std::uint64_t{1} << 30;

  struct key_counts {
    std::int64_t inside = 0;
    std::int64_t stored = 0;
  };

  [[nodiscard]] key_counts counts_of(const std::string& key) const;

  std::int64_t share_;
  std::unordered_map<std::string, key_counts> keys_;
  std::uint64_t bytes_ = 0;
  temporary_database items_{
      "CREATE TABLE items (key, number, item, PRIMARY KEY (key, number)) WITHOUT ROWID"};
};

}  // namespace cli
