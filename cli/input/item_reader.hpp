#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/item.hpp"
#include "system/descriptor.hpp"

namespace cli {

/// The items of a file or of standard input, as a range that reads no further than it is stepped.
/// Stepping throws `fatal_error` at input that cannot be right.
class item_reader {
 public:
  static constexpr std::size_t longest_item = std::size_t{1} << 20;

  class iterator {
   public:
    using value_type = item;
    using difference_type = std::ptrdiff_t;

    explicit iterator(item_reader& source) : source_(&source) { ++*this; }

    const item& operator*() const noexcept { return source_->current_; }
    iterator& operator++() {
      is_at_end_ = !source_->read_item();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const noexcept { return is_at_end_; }

   private:
    item_reader* source_;
    bool is_at_end_ = false;
  };

  item_reader(const std::optional<std::string>& path, bool null_separated);

  iterator begin() { return iterator{*this}; }
  static std::default_sentinel_t end() noexcept { return {}; }

  /// From any thread: ends a wait for input, and with it the range.
  void interrupt() const noexcept { interrupted_.ring(); }

 private:
  enum class supply : std::uint8_t { more, ended, interrupted };

  bool read_item();
  bool read_record(std::string& record);
  supply refill();
  void check(std::string_view record) const;
  [[noreturn]] void refuse(std::string_view cause) const;

  std::string name_;
  descriptor file_;  // Not open for standard input.
  char separator_;
  bell interrupted_;
  std::vector<char> buffer_;
  std::string_view unread_;
  supply supply_ = supply::more;
  std::uint64_t records_ = 0;
  item current_;
};

}  // namespace cli
