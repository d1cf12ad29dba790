#pragma once

#include <cstdio>
#include <cstdlib>
#include <source_location>

/// Stops the fuzzer, which then saves the input.
inline void require(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  static_cast<void>(
      std::fprintf(stderr, "%s:%u: the invariant does not hold\n", where.file_name(), where.line()));
  std::abort();
}
