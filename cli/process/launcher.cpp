// This uses clone, because posix_spawn gives the child's id only once the command runs. If weir were killed
// just then, the guardian would miss the command. Here the child writes its own id in the guardian's table,
// while it still holds the guardian's pipe open.

#include "process/launcher.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "input/item.hpp"

namespace cli {
namespace {

constexpr std::size_t child_stack_size = std::size_t{64} << 10;
// With an unlimited stack, sysconf promises more than the kernel gives.
constexpr std::size_t usual_room_for_exec = std::size_t{2} << 20;

struct launch_plan {
  pid_t* group;
  std::array<int, 3> standard_descriptors;
  const char* program;
  char* const* arguments;
  char* const* environment;
  int cause_of_failure = 0;
};

// Runs in our memory while this thread sleeps, so it only makes system calls.
int become_command(void* plan_address) noexcept {
  auto& plan = *static_cast<launch_plan*>(plan_address);
  *plan.group = ::getpid();
  ::setpgid(0, 0);
  for (int target = 0; const int source : plan.standard_descriptors) ::dup2(source, target++);
  ::closefrom(STDERR_FILENO + 1);

  // Ignoring SIGINT for a moment drops a Ctrl-C that came before the child left our group.
  static_cast<void>(std::signal(SIGINT, std::signal(SIGINT, SIG_IGN)));
  for (const int ours : {SIGTERM, SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(ours, SIG_DFL));
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);

  ::execve(plan.program, plan.arguments, plan.environment);
  plan.cause_of_failure = errno;
  return EXIT_FAILURE;
}

// Not execvp, which hands a file that it cannot run to a shell. Empty if there is none.
std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* variable = ::secure_getenv("PATH");
  const std::string_view folders = variable != nullptr ? variable : "/bin:/usr/bin";
  std::string forbidden;
  for (std::size_t from = 0; from <= folders.size();) {
    const std::string_view folder = folders.substr(from, folders.find(':', from) - from);
    from += folder.size() + 1;
    std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    struct stat found{};
    if (::stat(path.c_str(), &found) != 0 || S_ISDIR(found.st_mode)) continue;
    if (::eaccess(path.c_str(), X_OK) == 0) return path;
    forbidden = std::move(path);
  }
  return forbidden;
}

}  // namespace

launcher::launcher(int most_at_once, bool name_varies)
    : groups_(static_cast<std::size_t>(most_at_once)),
      name_varies_(name_varies),
      no_input_(own(::open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null")),
      child_stack_(child_stack_size) {
  std::size_t room = std::min(static_cast<std::size_t>(::sysconf(_SC_ARG_MAX)), usual_room_for_exec);
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    room -= std::min(room, size_in_exec(text));
    const std::string_view name = text.substr(0, text.find('='));
    if (name != "WEIR_ITEM" && name != "WEIR_ATTEMPT" && name != "WEIR_REDIS_PASSWORD" &&
        name != "WEIR_REDIS_SENTINEL_PASSWORD") {
      environment_.push_back(*variable);
    }
  }
  room_for_arguments_ = room / 2;  // The command may pass them on with more of its own.
}

launched launcher::start(std::vector<std::string> arguments, std::string_view item, std::int64_t attempt) {
  const std::string& name = arguments.front();
  if (name_varies_ || program_.empty()) program_ = find_program(name);
  if (program_.empty()) refuse(name, ENOENT);

  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  std::string item_variable = fmt::format("WEIR_ITEM={}", item);
  std::string attempt_variable = fmt::format("WEIR_ATTEMPT={}", attempt);
  std::vector<char*> environment = environment_;
  environment.insert(environment.end(), {attempt_variable.data(), item_variable.data(), nullptr});
  if (auto started = spawn(argv.data(), environment.data())) return *std::move(started);

  // A row can be too long for the environment while the fields in the arguments fit.
  const auto names_variable = [](const std::string& word) {
    return word.find("WEIR_ITEM") != std::string::npos;
  };
  if (errno != E2BIG || std::ranges::any_of(arguments, names_variable)) refuse(name, errno);
  environment.erase(environment.end() - 2);
  if (auto started = spawn(argv.data(), environment.data())) return *std::move(started);
  refuse(name, errno);
}

std::optional<launched> launcher::spawn(char* const* arguments, char* const* environment) {
  pipe_ends out = make_pipe();
  pipe_ends err = make_pipe();
  guardian::entry group = groups_.make_entry();
  launch_plan plan{group.get(),
                   {no_input_.get(), out.write.get(), err.write.get()},
                   program_.c_str(),
                   arguments,
                   environment};
  int pidfd = -1;
  const auto clone_with = [&](int flags) {
    return ::clone(become_command, child_stack_.data() + child_stack_.size(),
                   CLONE_VM | CLONE_VFORK | SIGCHLD | flags, &plan, &pidfd);
  };
  pid_t leader = clone_with(asks_for_pidfd_ ? CLONE_PIDFD : 0);
  // Some sandboxes refuse the flag.
  if (leader < 0 && errno != EAGAIN && std::exchange(asks_for_pidfd_, false)) leader = clone_with(0);
  if (leader < 0 && errno == EAGAIN) refuse(program_, errno);
  if (leader < 0) fail_to("start a process");

  descriptor process{pidfd};
  if (plan.cause_of_failure == 0) {
    return launched{std::move(group), std::move(process), std::move(out.read), std::move(err.read)};
  }
  group.reset();
  ::waitpid(leader, nullptr, 0);
  errno = plan.cause_of_failure;
  return std::nullopt;
}

bool launcher::adopts_orphans() noexcept { return ::getpid() == 1; }

// Stops at a command's leader, whose `child` must read its status. A later call gets past it.
void launcher::reap_orphans() const noexcept {
  for (;;) {
    siginfo_t ended{};
    ::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
    if (ended.si_pid == 0 || groups_.guards(ended.si_pid)) return;
    ::waitpid(ended.si_pid, nullptr, 0);
  }
}

void launcher::refuse(const std::string& name, int cause) const {
  const std::string message =
      cause == ENOENT ? fmt::format("{}: command not found", name)
                      : fmt::format("cannot run {}: {}", name, std::generic_category().message(cause));
  if (cause == EAGAIN) {
    throw fatal_error(exit_code::cannot_go_on,
                      "the limit on processes (ulimit -u, or a cgroup's pids.max) allows no more; lower -j");
  }
  if (cause == ENOMEM || cause == EMFILE || cause == ENFILE) {
    throw fatal_error(exit_code::cannot_go_on, message);
  }
  if (name_varies_ || cause == E2BIG) throw item_error(message);
  throw fatal_error(cause == ENOENT || cause == ENOTDIR ? exit_code::not_found : exit_code::cannot_run,
                    message);
}

}  // namespace cli
