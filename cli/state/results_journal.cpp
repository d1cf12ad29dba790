#include "state/results_journal.hpp"

#include <cstddef>
#include <optional>
#include <utility>

#include <fmt/core.h>
#include <asio/detached.hpp>

#include "state/digest.hpp"

namespace cli {
namespace {

constexpr std::size_t segment_key_size = 16;
constexpr std::size_t stored_segment_size = segment_key_size + 1 + 4 + 8 + 8 + 4;

// The last chunk is stored again for each write, so it is kept below the size at which SQLite splits a row.
constexpr std::size_t segments_in_chunk = 22;

void append_little_endian(std::string& bytes, std::uint64_t value, std::size_t size) {
  for (std::size_t at = 0; at < size; ++at) bytes += static_cast<char>(value >> (8 * at));
}

template <class Number>
Number take_little_endian(std::string_view& bytes, std::size_t size) {
  std::uint64_t value = 0;
  for (std::size_t at = 0; at < size; ++at) {
    value |= std::uint64_t{static_cast<unsigned char>(bytes[at])} << (8 * at);
  }
  bytes.remove_prefix(size);
  return static_cast<Number>(value);
}

}  // namespace

std::string segment_key(std::string_view id) {
  const auto digest = sha256_of(id);
  return {digest.begin(), digest.begin() + segment_key_size};
}

void results_journal::read(const std::function<void(const segment&)>& visit) {
  chunk_.clear();
  for (chunk_index_ = 0;; ++chunk_index_) {
    const std::optional<std::string> chunk = store_.get(name_of_chunk(chunk_index_), weir::blocking).value();
    if (!chunk) return;
    for (std::string_view rest = *chunk; rest.size() >= stored_segment_size;) {
      segment each{std::string{rest.substr(0, segment_key_size)}};
      rest.remove_prefix(segment_key_size);
      each.kind = take_little_endian<segment::role>(rest, 1);
      each.page = take_little_endian<std::int64_t>(rest, 4);
      each.offset = take_little_endian<std::int64_t>(rest, 8);
      each.length = take_little_endian<std::int64_t>(rest, 8);
      each.checksum = take_little_endian<std::uint32_t>(rest, 4);
      visit(each);
    }
  }
}

// From the end, so that a crash leaves no chunk that a later `clear` would not find.
void results_journal::clear() {
  read([](const segment& /*unused*/) {});
  while (chunk_index_ != 0) {
    if (--chunk_index_ % 256 == 0) {
      store_.put(name_of_chunk(chunk_index_), std::nullopt, weir::blocking).value();
    } else {
      store_.put(name_of_chunk(chunk_index_), std::nullopt, asio::detached);
    }
  }
}

void results_journal::append(const segment& written) {
  if (chunk_.size() == segments_in_chunk * stored_segment_size) {
    flush();
    // Now and then wait for the store, so that a long list does not pile up in memory.
    if (++chunk_index_ % 256 == 0) store_.counts(weir::blocking).value();
    chunk_.clear();
  }
  chunk_ += written.key;
  append_little_endian(chunk_, static_cast<std::uint64_t>(written.kind), 1);
  append_little_endian(chunk_, static_cast<std::uint64_t>(written.page), 4);
  append_little_endian(chunk_, static_cast<std::uint64_t>(written.offset), 8);
  append_little_endian(chunk_, static_cast<std::uint64_t>(written.length), 8);
  append_little_endian(chunk_, written.checksum, 4);
  is_chunk_stored_ = false;
}

// A state file that has failed once refuses all that follows, so the next write reports a failure of this
// one.
void results_journal::flush() {
  if (!std::exchange(is_chunk_stored_, true)) store_.put(name_of_chunk(chunk_index_), chunk_, asio::detached);
}

std::string results_journal::name_of_chunk(std::int64_t index) const {
  return fmt::format("weir.results/{}/{}", number_, index);
}

}  // namespace cli
