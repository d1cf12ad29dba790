#include "process/guardian.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "process/process_group.hpp"

namespace cli {
namespace {

std::span<pid_t> map_shared(std::size_t size) {
  void* memory =
      ::mmap(nullptr, size * sizeof(pid_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_to("map memory");
  return {static_cast<pid_t*>(memory), size};
}

[[noreturn]] void guard(int pipe, std::span<const pid_t> groups) {
  // A kill aimed at weir's group or name must miss this process, which must also hold no other pipe open.
  ::setsid();
  ::prctl(PR_SET_NAME, "child-guardian");
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  ::dup2(pipe, STDIN_FILENO);
  ::closefrom(STDOUT_FILENO);

  char never_sent = 0;
  TEMP_FAILURE_RETRY(::read(STDIN_FILENO, &never_sent, 1));
  for (const pid_t group : groups) {
    if (group > 0) signal_group(group, SIGKILL);
  }
  std::_Exit(0);
}

}  // namespace

guardian::guardian(std::size_t most_groups) : groups_(map_shared(most_groups)) {
  // With SIGCHLD ignored, as our parent may have left it, no child could be waited for.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  pipe_ends ends = make_pipe();
  process_ = ::fork();
  if (process_ < 0) fail_to("start a process");
  if (process_ == 0) guard(ends.read.get(), groups_);
  pipe_ = std::move(ends.write);
}

guardian::~guardian() {
  pipe_ = {};
  ::waitpid(process_, nullptr, 0);
  ::munmap(groups_.data(), groups_.size_bytes());
}

guardian::entry guardian::make_entry() {
  if (vacant_.empty()) vacant_.push_back(&groups_[used_++]);
  entry made{vacant_.back(), {this}};
  vacant_.pop_back();
  return made;
}

bool guardian::guards(pid_t group) const noexcept {
  return std::ranges::count(groups_.first(used_), group) != 0;
}

void guardian::release_entry::operator()(pid_t* group) const noexcept {
  *group = 0;
  table->vacant_.push_back(group);
}

}  // namespace cli
