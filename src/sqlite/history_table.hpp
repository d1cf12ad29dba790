#pragma once

#include <cstdint>
#include <vector>

#include "durable/backend.hpp"
#include "sqlite/database.hpp"

namespace weir::detail::sqlite {

/// The calls and pauses that a later run must allow for. It has no index, so that a call costs one append.
class history_table {
 public:
  explicit history_table(database& data) noexcept : data_(&data) {}

  /// Those that still hold, oldest first.
  [[nodiscard]] std::vector<stored::history_entry> read();
  void add(const stored::history_entry& entry);

 private:
  void remove_expired();

  database* data_;
  std::int64_t adds_until_removal_ = 0;
};

}  // namespace weir::detail::sqlite
