#include "process/process_group.hpp"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>

namespace cli {

void signal_group(pid_t leader, int signal) noexcept {
  // The leader may have left its group.
  if (::kill(-leader, signal) != 0 || signal == SIGKILL) ::kill(leader, signal);
}

bool has_live_member(pid_t group) {
  if (::kill(-group, 0) != 0) return false;
  std::error_code unmounted;
  return std::ranges::any_of(std::filesystem::directory_iterator{"/proc", unmounted},
                             [&](const auto& entry) {
                               const std::string name = entry.path().filename();
                               pid_t process = 0;
                               std::from_chars(name.data(), name.data() + name.size(), process);
                               if (process == 0 || ::getpgid(process) != group) return false;
                               std::string status;  // PID (NAME) STATE ...
                               std::getline(std::ifstream{entry.path() / "stat"}, status, '\0');
                               return !status.empty() && status.at(status.rfind(')') + 2) != 'Z';
                             }) ||
         unmounted;
}

}  // namespace cli
