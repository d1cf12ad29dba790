#include "process/launcher.hpp"

#include <fcntl.h>
#include <spawn.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "input/item.hpp"

namespace cli {
namespace {

class spawn_settings {
 public:
  spawn_settings(int in, int out, int err) {
    ::posix_spawn_file_actions_init(&actions_);
    ::posix_spawnattr_init(&attributes_);
    is_whole_ = ::posix_spawn_file_actions_adddup2(&actions_, in, STDIN_FILENO) == 0 &&
                ::posix_spawn_file_actions_adddup2(&actions_, out, STDOUT_FILENO) == 0 &&
                ::posix_spawn_file_actions_adddup2(&actions_, err, STDERR_FILENO) == 0 &&
                ::posix_spawn_file_actions_addclosefrom_np(&actions_, STDERR_FILENO + 1) == 0;

    sigset_t signals;
    sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes_, &signals);
    for (const int ours : {SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) sigaddset(&signals, ours);
    ::posix_spawnattr_setsigdefault(&attributes_, &signals);
    ::posix_spawnattr_setflags(&attributes_,
                               POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }
  spawn_settings(const spawn_settings&) = delete;
  spawn_settings& operator=(const spawn_settings&) = delete;
  ~spawn_settings() {
    ::posix_spawnattr_destroy(&attributes_);
    ::posix_spawn_file_actions_destroy(&actions_);
  }

  /// Returns 0 or an `errno` value.
  int spawn(pid_t& process, char* const* arguments, char* const* environment) const noexcept {
    return is_whole_ ? ::posix_spawnp(&process, *arguments, &actions_, &attributes_, arguments, environment)
                     : ENOMEM;
  }

 private:
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
  bool is_whole_;
};

}  // namespace

launcher::launcher(guardian& groups, bool name_varies)
    : groups_(&groups),
      name_varies_(name_varies),
      no_input_(own(::open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null")) {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (!text.starts_with("WEIR_ITEM=") && !text.starts_with("WEIR_ATTEMPT=")) {
      environment_.push_back(*variable);
    }
  }
}

child launcher::start(std::vector<std::string> arguments, std::string_view item) const {
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  std::string item_variable = fmt::format("WEIR_ITEM={}", item);
  std::string attempt_variable = "WEIR_ATTEMPT=1";
  std::vector<char*> environment = environment_;
  environment.insert(environment.end(), {item_variable.data(), attempt_variable.data(), nullptr});

  pipe_ends out = make_pipe();
  pipe_ends err = make_pipe();
  guardian::entry group = groups_->make_entry();
  const spawn_settings settings{no_input_.get(), out.write.get(), err.write.get()};
  if (const int cause = settings.spawn(*group, argv.data(), environment.data()); cause != 0) {
    refuse(arguments.front(), cause);
  }
  return child{std::move(group), std::move(out.read), std::move(err.read)};
}

void launcher::refuse(const std::string& name, int cause) const {
  const std::string message =
      cause == ENOENT ? fmt::format("{}: command not found", name)
                      : fmt::format("cannot run {}: {}", name, std::generic_category().message(cause));
  if (cause == EAGAIN || cause == ENOMEM || cause == EMFILE || cause == ENFILE) {
    throw fatal_error(exit_code::cannot_go_on, message);
  }
  if (name_varies_ || cause == E2BIG) throw item_error(message);
  throw fatal_error(cause == ENOENT || cause == ENOTDIR ? exit_code::not_found : exit_code::cannot_run,
                    message);
}

}  // namespace cli
