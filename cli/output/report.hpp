#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "exit_code.hpp"
#include "output/spool.hpp"
#include "process/child.hpp"

namespace cli {

/// Prints one line of weir's own on standard error, with control characters escaped. From any thread.
void say(std::string_view message) noexcept;

struct finished_item {
  std::string text;
  spool out{};
  spool err{};
  cli::ending ending{};
};

/// Prints what items produced, and keeps the score that becomes the exit code.
class report {
 public:
  /// Returns false if output has been lost, now or earlier.
  bool print(const finished_item& finished);

  /// Says why the run must end, unless that has been said.
  void note_fatal(const std::exception_ptr& fatal);

  [[nodiscard]] exit_code close(std::optional<exit_code> interruption, bool quiet) const;

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::uint64_t succeeded_ = 0;
  std::uint64_t failed_ = 0;
  std::uint64_t stopped_ = 0;
  std::optional<exit_code> fatal_;
  bool has_lost_output_ = false;
};

}  // namespace cli
