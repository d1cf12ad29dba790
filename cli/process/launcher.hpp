#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "process/child.hpp"
#include "process/guardian.hpp"
#include "system/descriptor.hpp"

namespace cli {

/// Starts commands directly, each in a process group of its own, with nothing of ours but the environment.
class launcher {
 public:
  /// If `name_varies`, a command that cannot be run fails only its item.
  launcher(guardian& groups, bool name_varies);

  /// From any thread. Throws `item_error` or `fatal_error`.
  [[nodiscard]] child start(std::vector<std::string> arguments, std::string_view item) const;

 private:
  [[noreturn]] void refuse(const std::string& name, int cause) const;

  guardian* groups_;
  bool name_varies_;
  descriptor no_input_;
  std::vector<char*> environment_;
};

}  // namespace cli
