#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sqlite/database.hpp"

namespace weir::detail::sqlite {

/// Finds items by the hashes of their ids.
///
/// In an ordinary index each new hash would dirty a page of its own, which costs more as the file grows. So
/// the latest items are indexed only in memory, and go into the `lookup` table many at a time, in order.
class id_index {
 public:
  explicit id_index(database& data) noexcept : data_(&data) {}

  [[nodiscard]] static std::int64_t hash_of(std::string_view id) noexcept;

  /// Another connection may have written since the last transaction.
  void expect_changes() noexcept { is_current_ = false; }

  /// The numbers of the items whose ids have this hash. For a reader, some may have been forgotten.
  [[nodiscard]] std::vector<std::int64_t> numbers_with(std::int64_t hash);

  /// Follows `numbers_with`, and the insertion of the item.
  void add(std::int64_t hash, std::int64_t number);

  void remove(std::int64_t hash, std::int64_t number);

 private:
  void catch_up();

  database* data_;
  std::unordered_multimap<std::int64_t, std::int64_t> latest_;  // Numbers by hash.
  std::int64_t last_in_table_ = 0;
  std::int64_t last_known_ = 0;
  bool is_current_ = false;
};

}  // namespace weir::detail::sqlite
