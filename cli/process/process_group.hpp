#pragma once

#include <sys/types.h>

namespace cli {

void signal_group(pid_t leader, int signal) noexcept;

/// Zombies do not count, since in a container nobody may ever reap them.
bool has_live_member(pid_t group);

}  // namespace cli
