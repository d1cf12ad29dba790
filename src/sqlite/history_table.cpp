#include "sqlite/history_table.hpp"

#include <algorithm>
#include <chrono>
#include <string>

#include "sqlite/schema.hpp"

namespace weir::detail::sqlite {

std::vector<stored::history_entry> history_table::read() {
  using std::chrono::milliseconds;
  const std::int64_t stored_now = stored_time_now();
  const auto now = std::chrono::steady_clock::now();
  // Where the clock has been set back, nothing is to hold for longer than its own length.
  data_->run("UPDATE history SET until = ?1 + until - at, at = ?1 WHERE at > ?1", stored_now);
  remove_expired();

  std::vector<stored::history_entry> entries;
  for (auto row = data_->query("SELECT at, until, cost, key FROM history ORDER BY at"); row.next();) {
    entries.push_back({.at = now - milliseconds{stored_now - row.integer(0)},
                       .length = milliseconds{row.integer(1) - row.integer(0)},
                       .cost = row.is_null(2) ? std::nullopt : std::optional{row.integer(2)},
                       .key = std::string{row.bytes(3).value_or("")}});
  }
  return entries;
}

void history_table::add(const stored::history_entry& entry) {
  const std::int64_t now = stored_time_now();
  data_->run("INSERT INTO history VALUES (?, ?, ?, ?)", now, now + entry.length.count(), entry.cost,
             std::string_view{entry.key});
  if (--adds_until_removal_ <= 0) remove_expired();
}

// It reads the whole table, so the next removal waits until that may have doubled.
void history_table::remove_expired() {
  data_->run("DELETE FROM history WHERE until <= ?", stored_time_now());
  auto left = data_->query("SELECT count(*) FROM history");
  adds_until_removal_ = std::max<std::int64_t>(left.next() ? left.integer(0) : 0, 1000);
}

}  // namespace weir::detail::sqlite
