#pragma once

// Keys that have no tasks, and only remember a few calls. A rate for each of a million users keeps that many,
// so each key is packed into one string: its name, the times of its calls, and their count.

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_set>

#include "core/limiter.hpp"

namespace weir::detail {

class idle_keys {
 public:
  /// Returns false, keeping nothing, if the limiter knows more than the times of a few calls.
  [[nodiscard]] bool try_pack(std::string_view name, const limiter& idle, instant now) noexcept;

  /// Moves what is kept under that name, if anything, into a fresh limiter.
  void unpack(std::string_view name, limiter& fresh);

  /// Drops the keys whose calls have left the window, a window late at most.
  void forget(instant now, ticks window) {
    if (now >= next_sweep_) sweep(now, window);
  }

  [[nodiscard]] std::size_t size() const noexcept { return packed_.size(); }

 private:
  // Hashes and compares packed keys by their names. A `string_view` is a name.
  struct by_name {
    using is_transparent = void;

    static std::string_view name_in(const std::string& packed) noexcept;
    static std::string_view name_in(std::string_view name) noexcept { return name; }

    std::size_t operator()(const auto& key) const noexcept {
      return std::hash<std::string_view>{}(name_in(key));
    }
    bool operator()(const auto& left, const auto& right) const noexcept {
      return name_in(left) == name_in(right);
    }
  };

  void sweep(instant now, ticks window);

  std::unordered_set<std::string, by_name, by_name> packed_;
  instant next_sweep_ = never;
};

}  // namespace weir::detail
