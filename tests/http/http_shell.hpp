#pragma once

#include <string>

#include "cli/shell.hpp"

using testing::Not;

/// A `shell` with the functions of servers.sh, and a scripted server at `$API`.
///
/// `fetch ITEM ARGUMENT...` runs `weir http` on one item. `arrivals COLUMNS` prints those of the server's
/// log.
class http_shell : public shell {
 protected:
  int run(const std::string& script) {
    return shell::run("API_SERVER='" API_SERVER "'; source '" SERVERS_SCRIPT
                      "'; start_api API\n"
                      R"sh(fetch() { printf '%s\n' "$1" | weir http --retry-delay 1ms "${@:2}"; }
                      arrivals() { cut -d' ' -f"$1" API.log; }
                      )sh" +
                      script);
  }
};
