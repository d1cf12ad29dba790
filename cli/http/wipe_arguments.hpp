#pragma once

#include <span>

#include "http/http_options.hpp"

namespace cli {

/// Overwrites the secrets in the process's arguments, where `ps` would show them to other users.
void wipe_secret_arguments(const http_options& options, std::span<char*> arguments);

}  // namespace cli
