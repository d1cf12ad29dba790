#include "http/shell_command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <string_view>
#include <vector>

namespace cli {
namespace {

std::vector<char*> environment_without_password() {
  std::vector<char*> variables;
  for (char** each = environ; *each != nullptr; ++each) {
    if (!std::string_view{*each}.starts_with("WEIR_REDIS_PASSWORD=")) variables.push_back(*each);
  }
  variables.push_back(nullptr);
  return variables;
}

}  // namespace

shell_command::shell_command(std::string line)
    : output_(own(::memfd_create("output", MFD_CLOEXEC), "run a command")) {
  std::string shell = "/bin/sh";
  std::string flag = "-c";
  const std::array<char*, 4> arguments{shell.data(), flag.data(), line.data(), nullptr};
  const std::vector<char*> environment = environment_without_password();

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output_.get(), STDOUT_FILENO);
  sigset_t ignored_by_weir;
  sigemptyset(&ignored_by_weir);
  sigaddset(&ignored_by_weir, SIGPIPE);
  sigaddset(&ignored_by_weir, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_by_weir);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  static_cast<void>(
      std::signal(SIGCHLD, SIG_DFL));  // If the parent left it ignored, no status would be kept.

  const int fault =
      ::posix_spawn(&process_, shell.c_str(), &files, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  errno = fault;
  if (fault != 0) fail_to("run /bin/sh");
}

shell_command::~shell_command() {
  if (status_) return;
  ::kill(process_, SIGKILL);
  ::waitpid(process_, nullptr, 0);
}

std::optional<int> shell_command::exit_status() {
  int status = 0;
  if (!status_ && ::waitpid(process_, &status, WNOHANG) == process_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_;
}

std::string shell_command::output() const {
  std::string text(output_size(), '\0');
  if (::pread(output_.get(), text.data(), text.size(), 0) < 0) fail_to("read a command's output");
  return text;
}

}  // namespace cli
