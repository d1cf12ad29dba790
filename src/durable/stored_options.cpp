#include "durable/stored_options.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <memory>
#include <system_error>
#include <utility>

#include "durable/backend.hpp"

namespace weir::detail {
namespace {

using option_numbers = std::array<std::int64_t, 5>;

bool take_number(std::string_view& bytes, std::int64_t& number) {
  const std::size_t size = bytes.find(' ');
  if (size == std::string_view::npos) return false;
  const char* first = std::to_address(bytes.begin());
  bytes.remove_prefix(size + 1);
  return std::from_chars(first, first + size, number).ec == std::errc{};
}

}  // namespace

std::string encode_options(const task_options& options) {
  const ticks timeout = options.timeout ? std::max(to_ticks(*options.timeout), ticks{1}) : ticks{0};
  const option_numbers numbers{options.priority, options.weight, options.cost, timeout.count(),
                               std::ssize(options.key)};
  std::string bytes;
  if (numbers == option_numbers{0, 1, 1, 0, 0} && options.name.empty()) return bytes;
  for (const std::int64_t each : numbers) bytes.append(std::to_string(each)).push_back(' ');
  return bytes.append(options.key).append(options.name);
}

item_options decode_options(std::string_view bytes) {
  if (bytes.empty()) return {};
  option_numbers numbers{};
  for (std::int64_t& each : numbers) {
    if (!take_number(bytes, each)) return {.weight = 0};
  }
  const auto [priority, weight, cost, timeout, key_size] = numbers;
  if (key_size < 0 || key_size > std::ssize(bytes)) return {.weight = 0};
  item_options options{.priority = static_cast<int>(priority),
                       .weight = weight,
                       .key = std::string{bytes.substr(0, static_cast<std::size_t>(key_size))},
                       .cost = cost,
                       .name = std::string{bytes.substr(static_cast<std::size_t>(key_size))}};
  if (timeout != 0) options.timeout = ticks{timeout};
  return options;
}

int stored_priority(int priority) noexcept {
  return std::clamp(priority, -stored::highest_priority, stored::highest_priority);
}

}  // namespace weir::detail
