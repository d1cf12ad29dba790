#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

#include "system/descriptor.hpp"

namespace cli {

/// A line that `sh` is running. It has no standard input, and shares weir's terminal and standard error, so
/// it can ask for a password. Throws `fatal_error`.
class shell_command {
 public:
  explicit shell_command(std::string line);
  shell_command(const shell_command&) = delete;
  shell_command& operator=(const shell_command&) = delete;
  /// Kills it, if it has not ended.
  ~shell_command();

  /// As a shell reports it. Nothing while it runs.
  [[nodiscard]] std::optional<int> exit_status();

  [[nodiscard]] std::uint64_t output_size() const noexcept { return write_offset(output_.get()); }
  [[nodiscard]] std::string output() const;

 private:
  descriptor output_;
  pid_t process_ = 0;
  std::optional<int> status_;
};

}  // namespace cli
