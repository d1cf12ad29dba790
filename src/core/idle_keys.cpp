#include "core/idle_keys.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

namespace weir::detail {
namespace {

// A key with more is in steady use, and would be unpacked again soon.
constexpr std::size_t most_packed_calls = 16;

std::size_t calls_in(const std::string& packed) noexcept { return static_cast<unsigned char>(packed.back()); }

// The latest call is number 1.
std::size_t offset_of_call(const std::string& packed, std::size_t number) noexcept {
  return packed.size() - 1 - (number * sizeof(instant::rep));
}

instant time_of_call(const std::string& packed, std::size_t number) noexcept {
  instant::rep count = 0;
  std::memcpy(&count, &packed[offset_of_call(packed, number)], sizeof count);
  return instant{count};
}

}  // namespace

std::string_view idle_keys::by_name::name_in(const std::string& packed) noexcept {
  return {packed.data(), offset_of_call(packed, calls_in(packed))};
}

bool idle_keys::try_pack(std::string_view name, const limiter& idle, instant now) noexcept try {
  const ticks window = idle.rules().longest_window();
  if (idle.plain_at() > now || idle.costs().last() > now - window) return false;
  const call_log& log = idle.calls();
  const auto time_of = [&](std::size_t number) {
    return log.time_of(log.total() + 1 - static_cast<std::int64_t>(number));
  };
  std::size_t calls = 0;
  while (std::cmp_less(calls, log.total()) && time_of(calls + 1) > now - window) {
    if (++calls > most_packed_calls) return false;
  }

  std::string packed(name.size() + (calls * sizeof(instant::rep)) + 1, static_cast<char>(calls));
  name.copy(packed.data(), name.size());
  for (std::size_t number = 1; number <= calls; ++number) {
    const instant::rep count = time_of(number).count();
    std::memcpy(&packed[offset_of_call(packed, number)], &count, sizeof count);
  }
  packed_.insert(std::move(packed));
  if (next_sweep_ == never) next_sweep_ = after(idle.last_call(), window);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

void idle_keys::unpack(std::string_view name, limiter& fresh) {
  if (packed_.empty()) return;
  const auto found = packed_.find(name);
  if (found == packed_.end()) return;
  for (std::size_t number = calls_in(*found); number != 0; --number) {
    fresh.restore_calls(time_of_call(*found, number), 1, 0);
  }
  packed_.erase(found);
}

// The next sweep is due when all that are left have expired, so no key is passed over twice.
void idle_keys::sweep(instant now, ticks window) {
  instant latest = instant::min();
  std::erase_if(packed_, [&](const std::string& packed) {
    const instant expires = calls_in(packed) == 0 ? now : after(time_of_call(packed, 1), window);
    latest = std::max(latest, expires);
    return expires <= now;
  });
  next_sweep_ = packed_.empty() ? never : latest;
  if (packed_.size() < packed_.bucket_count() / 16) packed_.rehash(0);
}

}  // namespace weir::detail
