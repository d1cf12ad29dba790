#pragma once

#include <sys/types.h>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "system/descriptor.hpp"

namespace cli {

/// A process that kills the children's groups if weir dies without warning. The groups are in a table in
/// shared memory, so a child costs it no system call: it only waits for weir's end of a pipe to close.
class guardian {
  struct strike_off {
    guardian* table;
    void operator()(pid_t* group) const noexcept;
  };

 public:
  /// A place in the table. The group written there is guarded until this is destroyed.
  using entry = std::unique_ptr<pid_t, strike_off>;

  explicit guardian(std::size_t most_groups);
  guardian(const guardian&) = delete;
  guardian& operator=(const guardian&) = delete;
  ~guardian();

  entry make_entry();

 private:
  std::span<pid_t> groups_;
  descriptor lifeline_;
  pid_t process_ = 0;
  std::size_t used_ = 0;
  std::vector<pid_t*> vacant_;
};

}  // namespace cli
