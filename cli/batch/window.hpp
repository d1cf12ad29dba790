#pragma once

#include <cstddef>
#include <cstdint>

#include "batch/limits.hpp"
#include "input/item.hpp"
#include "options.hpp"
#include "state/location.hpp"
#include "system/wakeup.hpp"

namespace cli {

/// Bounds how far reading runs ahead, and so the memory. An item enters, and leaves once it is printed.
class window {
 public:
  window(const asio::any_io_executor& loop, const batch_options& options)
      : least_(std::int64_t{2} * options.limits.jobs),
        busy_(least_ * group_size(options)),
        // More room lets us pass items that other workers hold.
        most_inside_(busy_ + (options.state && is_url(*options.state) ? far : near)),
        changed_(loop) {}

  /// Items that wait behind a slow one under `-k` have more room.
  [[nodiscard]] bool is_full(std::int64_t behind_slow_item) const noexcept {
    return inside_ - behind_slow_item >= most_inside_ || behind_slow_item >= far ||
           (inside_ >= least_ && bytes_ >= most_bytes);
  }
  [[nodiscard]] bool is_half_full() const noexcept {
    return 2 * inside_ >= most_inside_ || 2 * bytes_ >= most_bytes;
  }

  /// Makes room for other keys to pass one that is held back.
  void widen() noexcept { most_inside_ = busy_ + far; }

  [[nodiscard]] bool is_empty() const noexcept { return inside_ == 0; }

  void enter(const item& read) noexcept {
    ++inside_;
    bytes_ += read.text.size();
  }

  /// For whatever else may let the reader go on, such as an item that now waits behind a slow one.
  void note_change() { changed_.notify(); }

  void leave(const item& printed) {
    --inside_;
    bytes_ -= printed.text.size();
    changed_.notify();
  }

  asio::awaitable<void> change() { return changed_.wait(); }

 private:
  static constexpr std::int64_t near = 500;
  static constexpr std::int64_t far = 5000;
  static constexpr std::size_t most_bytes = std::size_t{8} << 20;

  std::int64_t least_;
  std::int64_t busy_;  // So many keep every slot busy.
  std::int64_t most_inside_;
  std::int64_t inside_ = 0;
  std::size_t bytes_ = 0;
  wakeup changed_;
};

}  // namespace cli
