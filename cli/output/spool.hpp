#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "system/descriptor.hpp"

namespace cli {

/// Keeps one stream of an item's output until it can be printed whole: in memory while it is small, and in
/// a nameless temporary file beyond that.
class spool {
 public:
  void append(std::string_view bytes);
  void copy_to(int destination, std::string_view name) const;

  [[nodiscard]] bool empty() const noexcept { return head_.empty() && !rest_.is_open(); }
  [[nodiscard]] bool ends_mid_line() const noexcept { return last_byte_ != '\n'; }

 private:
  std::string head_;
  descriptor rest_;
  char last_byte_ = '\n';
};

}  // namespace cli
