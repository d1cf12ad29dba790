#include "support/redis_hosted.hpp"

#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <thread>
#include <utility>

namespace weir::test {
namespace {

void await_hosted(const char* what, const std::function<bool()>& holds) {
  // Long, since a Sentinel that has been starved of the processor does nothing for half a minute.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{2};
  for (; !holds(); std::this_thread::sleep_for(std::chrono::milliseconds{20})) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error(std::string("no ") + what);
  }
}

bool info_shows(const redis_server& server, const std::string& text) {
  return server.call({"INFO"}).text.find(text) != std::string::npos;
}

std::vector<std::string> joined(std::vector<std::string> first, const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

certificates::certificates() {
  std::string pattern = std::filesystem::temp_directory_path() / "weir-tls-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::runtime_error("no folder for certificates");
  folder_ = pattern;
  const std::string request =
      " && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes 2>log ";
  const std::string script = "cd '" + pattern + "'" + request +
                             "-subj /CN=authority -keyout ca.key -out ca.pem" + request +
                             "-subj /CN=weir -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key "
                             "-addext subjectAltName=IP:127.0.0.1";
  // NOLINTNEXTLINE(concurrency-mt-unsafe, cert-env33-c)
  if (std::system(script.c_str()) != 0) throw std::runtime_error("openssl failed: see " + pattern + "/log");
}

certificates::~certificates() { std::filesystem::remove_all(folder_); }

redis_tls certificates::files() const {
  return {folder_ / "ca.pem", folder_ / "cert.pem", folder_ / "key.pem"};
}

std::vector<std::string> certificates::server_arguments(int port) const {
  const redis_tls made = files();
  return {"--tls-port",         std::to_string(port),
          "--tls-ca-cert-file", made.cacert,
          "--tls-cert-file",    made.cert,
          "--tls-key-file",     made.key,
          "--tls-replication",  "yes"};
}

hosted_redis::node::node(const certificates& trusted, std::chrono::milliseconds round_trip,
                         std::vector<std::string> arguments)
    : proxy(tls_port, round_trip),
      server(
          joined(joined(std::move(arguments), trusted.server_arguments(tls_port)),
                 {"--replica-announce-port", std::to_string(proxy.port()), "--repl-diskless-sync", "no"})) {}

hosted_redis::hosted_redis(std::chrono::milliseconds round_trip) {
  const node& first = servers_.emplace_back(certificates_, round_trip, std::vector<std::string>{});
  const std::string port = std::to_string(first.proxy.port());
  const node& second = servers_.emplace_back(certificates_, round_trip,
                                             std::vector<std::string>{"--replicaof", "127.0.0.1", port});
  await_hosted("replica", [&] { return info_shows(second.server, "master_link_status:up"); });

  for (int i = 0; i < 3; ++i) {
    const int tls_port = free_port();
    const redis_server& made =
        sentinels_.emplace_back(joined({"--sentinel"}, certificates_.server_arguments(tls_port)));
    made.call({"SENTINEL", "MONITOR", "main", "127.0.0.1", port, "2"});
    made.call({"SENTINEL", "SET", "main", "down-after-milliseconds", "1500", "failover-timeout", "3000"});
    sentinel_hosts_ += (i == 0 ? "127.0.0.1:" : ",127.0.0.1:") + std::to_string(tls_port);
  }
  for (const redis_server& each : sentinels_) {
    await_hosted("quorum", [&] { return info_shows(each, "slaves=1,sentinels=3"); });
  }
}

std::string hosted_redis::url() const { return "rediss+sentinel://" + sentinel_hosts_ + "/main?name=test"; }

redis_server& hosted_redis::primary() {
  const auto named = sentinels_.front().call({"SENTINEL", "get-master-addr-by-name", "main"});
  const bool is_first = named.elements.at(1).text == std::to_string(servers_.front().proxy.port());
  return (is_first ? servers_.front() : servers_.back()).server;
}

void hosted_redis::fail_over() {
  redis_server& old = primary();
  old.kill();
  await_hosted("failover", [&] { return &primary() != &old; });
}

}  // namespace weir::test
