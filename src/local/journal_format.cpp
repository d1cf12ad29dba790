// A change is the size of its key, its numbers in the order of `for_each_number`, its key, and the FNV-1a of
// all that. Each number has 64 bits, in the machine's own byte order.

#include "local/journal_format.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace weir::detail::local {
namespace {

template <class Change, class Visitor>
void for_each_number(Change& change, Visitor visit) {
  const auto each = [&](auto&... numbers) { (visit(numbers), ...); };
  auto& waiting = change.now_has.waiting;
  each(change.member, change.at, change.calls, change.cost, change.refund.amount, change.refund.since,
       change.paused_until, waiting.ticket, waiting.expires);
  for (auto* load : {&change.now_has.held, &waiting.first, &waiting.claimed}) {
    each(load->weight, load->calls, load->cost);
  }
}

std::uint64_t checksum_of(std::string_view bytes) noexcept {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

template <class Number>
void put_number(std::string& bytes, const Number& number) {
  static_assert(sizeof number == 8);
  bytes.resize(bytes.size() + sizeof number);
  std::memcpy(&bytes[bytes.size() - sizeof number], &number, sizeof number);
}

template <class Number>
bool take_number(std::string_view& bytes, Number& number) noexcept {
  if (bytes.size() < sizeof number) return false;
  std::memcpy(static_cast<void*>(&number), bytes.data(), sizeof number);
  bytes.remove_prefix(sizeof number);
  return true;
}

}  // namespace

std::string encode_changes(std::span<const limit_change> changes) {
  std::string bytes;
  for (const limit_change& change : changes) {
    const std::size_t start = bytes.size();
    put_number(bytes, std::uint64_t{change.key.size()});
    for_each_number(change, [&](const auto& number) { put_number(bytes, number); });
    bytes += change.key;
    put_number(bytes, checksum_of(std::string_view{bytes}.substr(start)));
  }
  return bytes;
}

std::optional<std::vector<limit_change>> decode_changes(std::string_view bytes) {
  std::vector<limit_change> changes;
  while (!bytes.empty()) {
    const std::string_view whole = bytes;
    limit_change change;
    std::uint64_t key_size = 0;
    bool is_whole = take_number(bytes, key_size);
    for_each_number(change, [&](auto& number) { is_whole = is_whole && take_number(bytes, number); });
    if (!is_whole || key_size > bytes.size()) return std::nullopt;
    change.key = bytes.substr(0, key_size);
    bytes.remove_prefix(key_size);

    const std::uint64_t expected = checksum_of(whole.substr(0, whole.size() - bytes.size()));
    std::uint64_t found = 0;
    if (!take_number(bytes, found) || found != expected) return std::nullopt;
    changes.push_back(std::move(change));
  }
  return changes;
}

}  // namespace weir::detail::local
