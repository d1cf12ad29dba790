#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "redis/connection.hpp"

namespace weir::test {

/// A real redis-server on a free loopback port. It dies with this object, or with the thread that started it.
class redis_server {
 public:
  /// `arguments` are added to its command line, such as {"--appendonly", "yes"}. With {"--requirepass", P},
  /// `call` logs in.
  explicit redis_server(std::vector<std::string> arguments = {});
  redis_server(const redis_server&) = delete;
  redis_server& operator=(const redis_server&) = delete;
  ~redis_server();

  /// `redis://127.0.0.1:PORT/0?name=NAME`, with `credentials` such as ":secret@" before the host.
  [[nodiscard]] std::string url(const std::string& name = "test", const std::string& credentials = "") const;
  [[nodiscard]] int port() const { return port_; }
  /// To freeze it with SIGSTOP.
  [[nodiscard]] pid_t pid() const { return pid_; }

  /// Runs one command on a connection of its own.
  detail::redis::reply call(const detail::redis::command& request) const;

  /// Shuts it down in good order, with its data saved.
  void stop();
  /// kill -9. Only what it had saved or appended survives.
  void kill();
  /// Starts it again on the same port, and waits until it answers.
  void start();
  void restart_without_data();

 private:
  [[nodiscard]] bool try_start();
  void end_with(int signal);

  std::vector<std::string> arguments_;
  std::filesystem::path folder_;
  int port_ = 0;
  pid_t pid_ = 0;
};

/// redis-server, unless WEIR_TEST_REDIS_SERVER names another, such as valkey-server.
[[nodiscard]] const char* redis_program();

/// A loopback port on which nothing listens just now.
[[nodiscard]] int free_port();

}  // namespace weir::test
