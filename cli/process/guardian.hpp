#pragma once

#include <sys/types.h>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "system/descriptor.hpp"

namespace cli {

/// A process that kills the commands' process groups if weir dies without warning. It sleeps until weir's end
/// of a pipe closes. The groups are in a table in shared memory, so guarding one costs no system call.
class guardian {
  struct release_entry {
    guardian* table;
    void operator()(pid_t* group) const noexcept;
  };

 public:
  /// A place in the table. The group written there is guarded until this is destroyed.
  using entry = std::unique_ptr<pid_t, release_entry>;

  explicit guardian(std::size_t most_groups);
  guardian(const guardian&) = delete;
  guardian& operator=(const guardian&) = delete;
  ~guardian();

  entry make_entry();

  [[nodiscard]] bool guards(pid_t group) const noexcept;

 private:
  std::span<pid_t> groups_;
  descriptor pipe_;
  pid_t process_ = 0;
  std::size_t used_ = 0;
  std::vector<pid_t*> vacant_;
};

}  // namespace cli
