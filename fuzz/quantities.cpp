// Counts, durations and rates: each is refused as a bad value, or is one that the queue accepts.

#include "flags/quantities.hpp"

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "require.hpp"

namespace {

template <class Check>
void unless_refused(Check check) try {
  check();
} catch (const std::invalid_argument&) {
  return;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text{data, data + size};
  const auto is_in_range = [](cli::seconds length) {
    return length.count() >= 0 && length <= std::chrono::days{366};
  };
  unless_refused([&] { require(cli::parse_count(text, 1) == std::stoi(text)); });
  unless_refused([&] { require(is_in_range(cli::parse_duration(text))); });
  unless_refused([&] { require(cli::parse_positive_duration(text) >= std::chrono::microseconds{1}); });
  unless_refused([&] {
    const cli::rate parsed = cli::parse_rate(text);
    require(parsed.starts == std::stoi(text) && parsed.starts > 0 && parsed.window.count() > 0 &&
            is_in_range(parsed.window));
  });
  return 0;
}
