#include "sqlite/id_index.hpp"

#include <bit>
#include <cstddef>

namespace weir::detail::sqlite {

std::int64_t id_index::hash_of(std::string_view id) noexcept {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (const char byte : id) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return std::bit_cast<std::int64_t>(hash);
}

std::vector<std::int64_t> id_index::numbers_with(std::int64_t hash) {
  if (!is_current_) catch_up();
  std::vector<std::int64_t> numbers;
  for (auto [next, end] = latest_.equal_range(hash); next != end; ++next) numbers.push_back(next->second);
  for (auto row = data_->query("SELECT number FROM lookup WHERE id_hash = ?", hash); row.next();) {
    numbers.push_back(row.integer(0));
  }
  return numbers;
}

void id_index::add(std::int64_t hash, std::int64_t number) {
  constexpr std::size_t most_in_memory = 50'000;
  latest_.emplace(hash, number);
  last_known_ = number;
  if (latest_.size() < most_in_memory) return;
  // Without OR FAIL, SQLite would keep a copy of each page that it changes, to undo this one statement.
  data_->run("INSERT OR FAIL INTO lookup SELECT id_hash, number FROM items WHERE number > ? ORDER BY id_hash",
             last_in_table_);
  data_->run("UPDATE totals SET last_in_lookup = ?", number);
  is_current_ = false;
}

void id_index::remove(std::int64_t hash, std::int64_t number) {
  for (auto [next, end] = latest_.equal_range(hash); next != end; ++next) {
    if (next->second != number) continue;
    latest_.erase(next);
    return;
  }
  data_->run("DELETE FROM lookup WHERE id_hash = ? AND number = ?", hash, number);
}

void id_index::catch_up() {
  if (auto row = data_->query("SELECT last_in_lookup FROM totals");
      row.next() && row.integer(0) != last_in_table_) {
    last_known_ = last_in_table_ = row.integer(0);
    latest_.clear();
  }
  for (auto row =
           data_->query("SELECT id_hash, number FROM items WHERE number > ? ORDER BY number", last_known_);
       row.next();) {
    last_known_ = row.integer(1);
    latest_.emplace(row.integer(0), last_known_);
  }
  is_current_ = true;
}

}  // namespace weir::detail::sqlite
