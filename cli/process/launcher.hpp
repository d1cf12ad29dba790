#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "process/guardian.hpp"
#include "system/descriptor.hpp"

namespace cli {

/// A command that has just started, as the leader of a new process group.
struct launched {
  guardian::entry group;
  descriptor process;  // A pidfd.
  descriptor out;
  descriptor err;
};

/// Starts commands directly, with nothing of ours but the environment. Must be made before any other thread.
class launcher {
 public:
  /// If `name_varies`, a command that cannot be run fails only its item.
  launcher(int most_at_once, bool name_varies);

  /// Throws `item_error` or `fatal_error`.
  [[nodiscard]] launched start(std::vector<std::string> arguments, std::string_view item,
                               std::int64_t attempt);

 private:
  [[noreturn]] void refuse(const std::string& name, int cause) const;

  guardian groups_;
  bool name_varies_;
  descriptor no_input_;
  std::vector<char*> environment_;
  std::string program_;  // Where the name was found.
  std::vector<char> child_stack_;
};

}  // namespace cli
