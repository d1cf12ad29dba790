#pragma once

#include <string>

#include "http/http_options.hpp"

namespace cli {

/// The method, the URL, the body and `-o` as typed, with the text of each `-d @file`, but no headers or
/// credentials. `--state` keeps a hash of it, so it must never change.
std::string command_identity(const http_options& options);

}  // namespace cli
