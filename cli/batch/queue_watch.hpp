#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include <weir/event.hpp>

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

  void hear(const weir::event& heard) {
    const std::scoped_lock lock{mutex_};
    switch (heard.kind) {
      case weir::event::added: ++now_.waiting; break;
      case weir::event::settled: --now_.waiting; break;
      case weir::event::started:
        --now_.waiting;
        ++now_.running;
        break;
      case weir::event::ended:
        --now_.running;
        ++now_.waiting;
        break;
      case weir::event::held:
        now_.held_by = heard.reason;
        now_.until = heard.until;
        break;
    }
  }

  [[nodiscard]] view now() const {
    const std::scoped_lock lock{mutex_};
    return now_;
  }

 private:
  mutable std::mutex mutex_;
  view now_;
};

}  // namespace cli
