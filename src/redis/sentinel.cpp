#include "redis/sentinel.hpp"

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <vector>

namespace weir::detail::redis {
namespace {

// Sentinels often have no password where the primary has one, so we log in only when asked to.
address ask_for_primary(const address& service, const host_port& sentinel, std::chrono::milliseconds timeout,
                        const tls_context* tls) {
  connection asked{address{.host = sentinel.host, .port = sentinel.port}, timeout, tls};
  const command question{"SENTINEL", "get-master-addr-by-name", service.service};
  reply answer = asked.try_call(question);
  if (answer.type == reply::kind::error && answer.text.starts_with("NOAUTH")) {
    if (!service.sentinel_password.empty()) {
      asked.log_in("", service.sentinel_password);
    } else if (!service.password.empty()) {
      asked.log_in(service.user, service.password);
    } else {
      throw fault(fault::lasting, "it needs a password, in WEIR_REDIS_SENTINEL_PASSWORD");
    }
    answer = asked.try_call(question);
  }
  if (answer.type == reply::kind::error && answer.text.starts_with("ERR unknown command")) {
    throw fault(fault::lasting, "it is no Sentinel");
  }
  throw_if_error(answer);
  if (answer.elements.size() != 2) throw fault(fault::lasting, "it knows no primary of that name");

  address primary = service;
  primary.host = printable_text(answer.elements[0].text);
  const std::string& port = answer.elements[1].text;
  std::from_chars(port.data(), port.data() + port.size(), primary.port);
  return primary;
}

}  // namespace

connection connect_to_primary(const address& service, std::chrono::milliseconds timeout,
                              const tls_context* tls) {
  std::optional<fault> of_primary;
  std::optional<fault> of_sentinel;
  std::vector<std::string> tried;
  for (const host_port& sentinel : service.sentinels) {
    address primary;
    try {
      primary = ask_for_primary(service, sentinel, timeout, tls);
    } catch (const fault& cause) {
      // The whole is worth another try if any one Sentinel is.
      if (of_sentinel && of_sentinel->is_passing()) continue;
      of_sentinel.emplace(cause.is_passing() ? fault::passing : fault::lasting,
                          "the Sentinel at " + sentinel.printable() + ": " + cause.what());
      continue;
    }

    // A Sentinel that lags behind names the old primary, so the next one is asked too.
    const std::string name = host_port{primary.host, primary.port}.printable();
    if (std::ranges::find(tried, name) != tried.end()) continue;
    tried.push_back(name);
    try {
      connection made{primary, timeout, tls};
      made.expect_primary();
      return made;
    } catch (const fault& cause) {
      of_primary.emplace(cause.is_passing() ? fault::not_ready : fault::lasting,
                         "the primary at " + name + ": " + cause.what());
    }
  }
  throw fault(of_primary ? *of_primary : *of_sentinel);
}

}  // namespace weir::detail::redis
