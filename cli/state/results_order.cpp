#include "state/results_order.hpp"

#include <cstdint>
#include <utility>

namespace cli {
namespace {

// A page is replaced by a later success with the same or a lower number. An item's last page, and its
// failure, are replaced by anything later. The kinds are those of `segment::role`.
constexpr const char* current_segments = R"(
  CREATE TABLE kept AS SELECT * FROM (
    SELECT *, count(*) OVER later AS successors, min(iif(kind = 3, NULL, page)) OVER later AS restart,
           rowid AS sequence, min(rowid) OVER (PARTITION BY key) AS place
    FROM segments
    WINDOW later AS (PARTITION BY key ORDER BY rowid DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
  WHERE successors = 0 OR (kind = 1 AND (restart IS NULL OR restart > page)))";

constexpr const char* in_file_order = R"(
  CREATE TABLE sorted AS SELECT key, kind, page, start, length, checksum FROM kept ORDER BY sequence)";

constexpr const char* in_order_of_input = R"(
  CREATE TABLE sorted AS SELECT key, kind, page, start, length, checksum FROM (
    SELECT *, max(number) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING) AS follows
    FROM kept LEFT JOIN (SELECT key, min(rowid) AS number FROM input GROUP BY key) USING (key))
  ORDER BY coalesce(number, follows, 0), number IS NULL, place, sequence)";

}  // namespace

void results_order::add(const segment& written) {
  tables_.run("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)", written.key,
              static_cast<std::int64_t>(written.kind), written.page, written.offset, written.length,
              std::int64_t{written.checksum});
}

void results_order::add_to_input(const std::string& key) { tables_.run("INSERT INTO input VALUES (?)", key); }

void results_order::for_each_current(bool in_input_order, const std::function<void(const segment&)>& visit) {
  if (!std::exchange(is_sorted_, true)) {
    tables_.run(current_segments);
    tables_.run(in_input_order ? in_order_of_input : in_file_order);
  }
  for (auto row = tables_.query("SELECT * FROM sorted ORDER BY rowid"); row.next();) {
    visit({row.bytes(0), static_cast<segment::role>(row.integer(1)), row.integer(2), row.integer(3),
           row.integer(4), static_cast<std::uint32_t>(row.integer(5))});
  }
}

}  // namespace cli
