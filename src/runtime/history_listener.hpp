#pragma once

#include <cstdint>
#include <string_view>

#include <weir/detail/asio.hpp>
#include <weir/detail/units.hpp>

namespace weir::detail::inline WEIR_ABI {

/// Hears of a queue's calls and pauses, which a later process must allow for. It is called under the queue's
/// lock, so it must not call the queue or run user code. An empty key stands for the whole queue.
class history_listener {
 public:
  /// A call is about to be made, and will count against a rate for this long.
  virtual void on_call(std::string_view key, std::int64_t cost, ticks window) = 0;
  /// Is repeated for each attempt that ends during the pause.
  virtual void on_pause(std::string_view key, instant now, instant until) = 0;

 protected:
  ~history_listener() = default;
};

}  // namespace weir::detail::inline WEIR_ABI
