// A Redis URL is refused without being quoted, or gives keys and a printable form that are safe.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "redis/address.hpp"
#include "require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using weir::detail::redis::parse_url;
  const std::string text{data, data + size};
  for (const std::string& url : {text, "redis://" + text, "redis://:hunter2" + text + "@host?name=n"}) {
    const bool has_secret_elsewhere =
        text.find("hunter") != std::string::npos || text.find('%') != std::string::npos;
    std::string shown;
    try {
      const auto parsed = parse_url(url);
      const std::string key = parsed.key("part");
      require(std::ranges::count(key, '{') == 1 && std::ranges::count(key, '}') == 1);
      shown = parsed.printable();
      require(std::ranges::all_of(shown, [](char byte) { return byte > ' ' && byte < '\x7f'; }));
    } catch (const std::invalid_argument& refusal) {
      shown = refusal.what();
    }
    require(has_secret_elsewhere || shown.find("hunter2") == std::string::npos);
  }
  return 0;
}
