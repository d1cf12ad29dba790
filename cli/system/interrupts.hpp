#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <thread>

#include "exit_code.hpp"
#include "system/descriptor.hpp"

namespace cli {

/// Answers SIGINT and SIGTERM on a thread of its own. Must be made before any other thread.
class interrupts {
 public:
  /// `wind_down` is for the first SIGINT, and `stop` for a second or for SIGTERM.
  interrupts(std::function<void()> wind_down, std::function<void()> stop);
  interrupts(const interrupts&) = delete;
  interrupts& operator=(const interrupts&) = delete;
  ~interrupts();

  [[nodiscard]] std::optional<exit_code> received() const noexcept;

 private:
  void listen(const std::function<void()>& wind_down, const std::function<void()>& stop);

  descriptor signals_;
  bell done_;
  std::atomic<exit_code> received_{exit_code::success};
  std::thread listener_;
};

}  // namespace cli
