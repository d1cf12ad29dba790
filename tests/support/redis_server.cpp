#include "support/redis_server.hpp"

#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <utility>

namespace weir::test {

using namespace std::chrono_literals;

const char* redis_program() {
  const char* const chosen = std::getenv("WEIR_TEST_REDIS_SERVER");  // NOLINT(concurrency-mt-unsafe)
  return chosen ? chosen : "redis-server";
}

int free_port() {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  const bool found = bind(probe, generic, size) == 0 && getsockname(probe, generic, &size) == 0;
  close(probe);
  if (!found) throw std::runtime_error("no free port");
  return ntohs(address.sin_port);
}

redis_server::redis_server(std::vector<std::string> arguments) : arguments_(std::move(arguments)) {
  std::string pattern = std::filesystem::temp_directory_path() / "weir-redis-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::runtime_error("no folder for redis-server");
  folder_ = pattern;
  // Another test may take the port first.
  for (int tries = 0; tries < 5; ++tries) {
    port_ = free_port();
    if (try_start()) return;
  }
  throw std::runtime_error("redis-server does not start: see " + pattern + "/log");
}

redis_server::~redis_server() {
  kill();
  std::filesystem::remove_all(folder_);
}

std::string redis_server::url(const std::string& name, const std::string& credentials) const {
  return "redis://" + credentials + "127.0.0.1:" + std::to_string(port_) + "/0?name=" + name;
}

detail::redis::reply redis_server::call(const detail::redis::command& request) const {
  detail::redis::address server;
  server.host = "127.0.0.1";
  server.port = static_cast<std::uint16_t>(port_);
  const auto flag = std::ranges::find(arguments_, "--requirepass");
  if (flag != arguments_.end()) server.password = flag[1];
  return detail::redis::connection(server, 30s).call(request);
}

void redis_server::stop() {
  call({"CONFIG", "SET", "save", "3600 1"});  // With a save point, it saves as it shuts down.
  end_with(SIGTERM);
}

void redis_server::kill() { end_with(SIGKILL); }

void redis_server::start() {
  for (int tries = 0; tries < 50; ++tries) {
    if (try_start()) return;
    std::this_thread::sleep_for(100ms);
  }
  throw std::runtime_error("redis-server does not start again");
}

void redis_server::restart_without_data() {
  kill();
  std::filesystem::remove_all(folder_);
  std::filesystem::create_directory(folder_);
  start();
}

bool redis_server::try_start() {
  std::vector<std::string> words{redis_program()};
  if (std::ranges::find(arguments_, "--sentinel") != arguments_.end()) {
    const std::ofstream keeps_its_state{words.emplace_back(folder_ / "sentinel.conf"), std::ios::app};
  }
  words.insert(words.end(), {"--port", std::to_string(port_)});
  words.insert(words.end(), {"--bind", "127.0.0.1", "--dir", folder_, "--logfile", "log", "--save", ""});
  words.insert(words.end(), arguments_.begin(), arguments_.end());
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  pid_ = fork();
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close_range(3, ~0U, 0);
    execvp(argv[0], argv.data());
    _exit(127);
  }
  if (pid_ < 0) throw std::runtime_error("cannot fork");

  while (waitpid(pid_, nullptr, WNOHANG) == 0) {
    try {
      const std::string info = call({"INFO"}).text;
      const bool is_ours = info.find("process_id:" + std::to_string(pid_) + '\r') != std::string::npos;
      if (is_ours && info.find("\nloading:1") == std::string::npos) return true;
    } catch (const detail::redis::fault&) {  // NOLINT(bugprone-empty-catch): not up yet.
    }
    std::this_thread::sleep_for(5ms);
  }
  pid_ = 0;
  return false;
}

void redis_server::end_with(int signal) {
  if (pid_ <= 0) return;
  ::kill(pid_, signal);
  waitpid(std::exchange(pid_, 0), nullptr, 0);
}

}  // namespace weir::test
