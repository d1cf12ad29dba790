#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include <weir/event.hpp>

#include "options.hpp"
#include "system/wakeup.hpp"

namespace cli {

/// Follows the queue's events, which may come on any thread, for the live line.
class queue_watch {
 public:
  struct view {
    std::int64_t running = 0;
    std::int64_t waiting = 0;
    /// The latest reason to wait. It means nothing unless a task waits.
    weir::hold held_by = weir::hold::nothing;
    std::optional<clock::time_point> until{};
  };

  void hear(const weir::event& heard);
  [[nodiscard]] view now() const;

 private:
  mutable std::mutex mutex_;
  view now_;
};

using event_listener = std::function<void(const weir::event&)>;

/// For the live line and `--trace`. Empty if there is neither, since events are not free.
event_listener listener_for(const output_options& output, std::shared_ptr<queue_watch> watch);

}  // namespace cli
