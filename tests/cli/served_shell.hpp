#pragma once

#include <string>

#include "cli/shell.hpp"

/// A `shell` with the functions of tests/http/servers.sh, and a scripted server at `$API`.
class served_shell : public shell {
 protected:
  int run(const std::string& script) {
    return shell::run("API_SERVER='" WEIR_TEST_API "'; source '" WEIR_SOURCE
                      "/tests/http/servers.sh'; start_api API\n" +
                      script);
  }
};
