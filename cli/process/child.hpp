#pragma once

#include <sys/types.h>

#include <chrono>
#include <stop_token>
#include <string>

#include "output/spool.hpp"
#include "process/guardian.hpp"
#include "system/descriptor.hpp"

namespace cli {

struct ending {
  std::string fault;  // Empty on success.
  bool was_stopped = false;
  bool left_processes = false;
};

/// A running command, the leader of its own process group. Destroying it unwaited kills the group.
class child {
 public:
  /// Between SIGTERM and SIGKILL.
  static constexpr std::chrono::seconds time_to_stop{5};

  child(guardian::entry group, descriptor out, descriptor err) noexcept;
  child(const child&) = delete;
  child& operator=(const child&) = delete;
  ~child();

  /// Collects its output until it has ended.
  ending wait(spool& out, spool& err, const std::stop_token& stop);

 private:
  void signal_group(int signal) const noexcept;
  int reap() noexcept;

  guardian::entry group_;  // Null once it is reaped.
  descriptor out_;
  descriptor err_;
};

}  // namespace cli
