// A Retry-After header, a newline, and a Date header.

#include "http/retry_after.hpp"

#include <cstddef>
#include <cstdint>
#include <string>

#include "require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text{data, data + size};
  const std::size_t line_end = text.find('\n');
  const std::chrono::sys_days now{std::chrono::year{2026} / 1 / 1};
  const auto pause = cli::parse_retry_after(text.substr(0, line_end), text.substr(line_end + 1), now);
  require(!pause || (pause->count() >= 0 && *pause <= cli::longest_retry_after));
  return 0;
}
