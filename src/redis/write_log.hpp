#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <vector>

#include "redis/connection.hpp"

namespace weir::detail::redis {

/// A worker's latest writes, kept so that it can repeat them for a server that has gone back to older data.
/// They go to two nameless temporary files. When the newer is full, the older is dropped.
class write_log {
 public:
  explicit write_log(std::int64_t bytes_in_file = std::int64_t{64} << 20) noexcept
      : bytes_in_file_(bytes_in_file) {}

  /// Marks must rise. If the entry cannot be written, it is dropped, with all before it.
  void append(std::int64_t mark, const command& words);

  /// Removes the entries with higher marks and gives them, oldest first. Nothing if some have been dropped.
  [[nodiscard]] std::optional<std::vector<command>> take_after(std::int64_t mark);

 private:
  struct closer {
    void operator()(std::FILE* stream) const noexcept;
  };

  struct file {
    std::unique_ptr<std::FILE, closer> stream;
    std::int64_t size = 0;
    std::int64_t last_mark = 0;
  };

  static bool take_from(file& from, std::int64_t mark, std::vector<command>& taken);

  std::int64_t bytes_in_file_;
  file older_;
  file newer_;
  std::int64_t dropped_up_to_ = 0;
};

}  // namespace weir::detail::redis
