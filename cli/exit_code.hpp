#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace cli {

enum class exit_code : std::uint8_t {
  success = 0,
  some_failed = 1,
  bad_usage = 2,  // Or unreadable input.
  cannot_go_on = 3,
  cannot_run = 126,
  not_found = 127,
  hung_up = 129,
  interrupted = 130,
  terminated = 143,
};

/// Ends the run, not just one item.
class fatal_error : public std::runtime_error {
 public:
  fatal_error(exit_code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] exit_code code() const noexcept { return code_; }

 private:
  exit_code code_;
};

/// The library reports a bad URL, or limits that others disagree with, as `std::invalid_argument`.
inline exit_code exit_code_for(const std::exception& cause) noexcept {
  if (const auto* fatal = dynamic_cast<const fatal_error*>(&cause)) return fatal->code();
  return dynamic_cast<const std::invalid_argument*>(&cause) != nullptr ? exit_code::bad_usage
                                                                       : exit_code::cannot_go_on;
}

}  // namespace cli
