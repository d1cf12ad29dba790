#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "process/guardian.hpp"
#include "system/descriptor.hpp"

namespace cli {

/// A command that has just started, as the leader of a new process group.
struct launched {
  guardian::entry group;
  descriptor process;  // A pidfd, where the system gives one.
  descriptor out;
  descriptor err;
};

/// What an argument or a variable takes of the system's limit.
constexpr std::size_t size_in_exec(std::string_view text) noexcept { return text.size() + 1 + sizeof(char*); }

/// Starts commands directly, with nothing of ours but the environment. Must be made before any other thread.
class launcher {
 public:
  /// If `name_varies`, a command that cannot be run fails only its item.
  launcher(int most_at_once, bool name_varies);

  /// Throws `item_error` or `fatal_error`.
  [[nodiscard]] launched start(std::vector<std::string> arguments, std::string_view item,
                               std::int64_t attempt);

  /// How many bytes of arguments, with their pointers, one command is given at most.
  [[nodiscard]] std::size_t room_for_arguments() const noexcept { return room_for_arguments_; }

  /// Whether the commands' orphans become our children, as when weir is process 1 of a container.
  [[nodiscard]] static bool adopts_orphans() noexcept;
  void reap_orphans() const noexcept;

 private:
  /// Empty, with `errno` set, if the command could not be started.
  [[nodiscard]] std::optional<launched> spawn(char* const* arguments, char* const* environment);
  [[noreturn]] void refuse(const std::string& name, int cause) const;

  guardian groups_;
  bool name_varies_;
  bool asks_for_pidfd_ = true;
  descriptor no_input_;
  std::vector<char*> environment_;
  std::size_t room_for_arguments_ = 0;
  std::string program_;  // Where the name was found.
  std::vector<char> child_stack_;
};

}  // namespace cli
