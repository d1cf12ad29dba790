#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

/// Keeps one stream of an item's output until it can be printed whole: in memory while it is small, and
/// beyond that in a temporary file that all spools share. Different spools may be used on different threads.
class spool {
 public:
  /// No piece is larger.
  static constexpr std::size_t piece_size = std::size_t{64} << 10;

  spool() noexcept = default;
  spool(spool&& other) noexcept { swap(other); }
  spool& operator=(spool other) noexcept {
    swap(other);
    return *this;
  }
  ~spool();

  /// Throws `fatal_error` if the temporary file cannot take it.
  void append(std::string_view bytes);

  /// For a spool that may wait long: frees its memory, if all spools together hold more than a few MiB.
  void limit_memory();

  [[nodiscard]] std::size_t pieces() const noexcept { return blocks_.size() + (recent_.empty() ? 0 : 1); }

  /// Valid until `scratch` or the spool changes.
  [[nodiscard]] std::string_view piece(std::size_t index, std::string& scratch) const;

  void for_each_piece(const std::function<void(std::string_view)>& visit) const;

  /// The first bytes, or all if there are fewer.
  [[nodiscard]] std::string head(std::size_t length) const;

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  [[nodiscard]] bool ends_mid_line() const noexcept { return last_byte_ != '\n'; }

 private:
  struct block {
    std::uint32_t number;
    std::uint32_t size;
  };

  void swap(spool& other) noexcept;
  void spill();

  std::vector<block> blocks_;
  std::string recent_;  // Follows the blocks.
  std::uint64_t size_ = 0;
  char last_byte_ = '\n';
};

}  // namespace cli
