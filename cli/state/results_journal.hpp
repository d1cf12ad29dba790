#pragma once

// What a state knows of the file of `--results`: a list of its segments, kept in named values.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <weir/store.hpp>

namespace cli {

/// The bytes that one write put in the file.
struct segment {
  enum class role : std::uint8_t { header, page, last_page, failure };

  std::string key{};  // From `segment_key`.
  role kind = role::header;
  std::int64_t page = 0;
  std::int64_t offset = 0;
  std::int64_t length = 0;
  std::uint32_t checksum = 0;  // CRC-32.
};

/// Stands for an item's id.
[[nodiscard]] std::string segment_key(std::string_view id);

/// One of a state's two lists. Only one is in force, so the other can be written and then take its place.
/// Throws `weir::error` if the store fails.
class results_journal {
 public:
  results_journal(const weir::store& items, int number) : store_(items), number_(number) {}

  [[nodiscard]] int number() const noexcept { return number_; }
  [[nodiscard]] results_journal other() const { return {store_, 1 - number_}; }

  /// Oldest first. Call this or `clear` before `append`.
  void read(const std::function<void(const segment&)>& visit);
  void clear();

  void append(const segment& written);

  /// Begins to store what was appended. It is stored before anything that is asked of the store later.
  void flush();

 private:
  [[nodiscard]] std::string name_of_chunk(std::int64_t index) const;

  weir::store store_;
  int number_;
  std::int64_t chunk_index_ = 0;
  std::string chunk_;
  bool is_chunk_stored_ = true;
};

}  // namespace cli
