#pragma once

// The file of a local limit: a header, and a journal of changes. docs/stored-formats.md has the format.
//
// A lock on byte 0 guards all reading and writing. Each member also locks the byte of its own number, which
// the kernel unlocks when it dies. Changes are written past the journal's end, and count only once the header
// has been rewritten to include them. So a member that is killed at any point leaves the file whole.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weir/error.hpp>

#include "local/limit_change.hpp"

namespace weir::detail::local {

/// Its functions throw `errc::unavailable`.
class limit_file {
 public:
  struct news {
    /// Whether the changes replace all earlier ones.
    bool is_summary = false;
    std::vector<limit_change> changes;
  };

  /// Opens or makes the file. Refuses one that is something else.
  explicit limit_file(std::filesystem::path path);

  [[nodiscard]] bool try_lock();
  void unlock() noexcept;

  /// Whether the path has come to name another file, or none.
  [[nodiscard]] bool is_replaced() const noexcept;

  /// "The shared limit PATH", then `what`.
  [[nodiscard]] std::string message(std::string_view what) const;

  // --- Under the lock. `join` or `read` comes first each time.

  /// Gives this member's number. Throws `std::invalid_argument` if a live member has other limits.
  std::int64_t join(const std::string& limits);
  /// What others have written since the last call.
  news read();
  void append(std::span<const limit_change> changes);

  [[nodiscard]] bool is_due_for_summary() const noexcept;
  /// The next `read` gives this summary.
  void replace_journal(std::span<const limit_change> summary);

  /// Of another member.
  [[nodiscard]] bool is_alive(std::int64_t member) const;
  /// On a clock that all members share, and that goes on from one boot to the next.
  [[nodiscard]] instant now() const noexcept;

 private:
  struct header {
    std::array<char, 16> magic{};
    std::int64_t version = 0;
    std::int64_t generation = 0;  // Of the journal. Each summary begins a new one.
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::int64_t summary_size = 0;
    std::int64_t last_member = 0;
    std::int64_t clock_offset = 0;  // From the steady clock.
    std::int64_t last_time = 0;
  };

  class descriptor {
   public:
    explicit descriptor(int number) noexcept : number_(number) {}
    descriptor(const descriptor&) = delete;
    descriptor& operator=(const descriptor&) = delete;
    ~descriptor();

    [[nodiscard]] int get() const noexcept { return number_; }

   private:
    int number_;
  };

  [[noreturn]] void fail(std::string_view what) const;
  [[noreturn]] void fail_with_errno(std::string_view what) const;
  [[nodiscard]] std::string read_at(std::int64_t offset, std::int64_t size) const;
  void write_at(std::int64_t offset, std::string_view bytes);
  /// Nothing if the file is empty.
  [[nodiscard]] std::optional<header> read_header() const;
  void write_header(std::string_view limits = {});
  /// Nothing if they are damaged.
  [[nodiscard]] std::optional<std::vector<limit_change>> read_changes(std::int64_t from) const;
  void begin_as_first_member();
  [[nodiscard]] bool try_lock_byte(std::int64_t offset);
  [[nodiscard]] bool is_locked(std::int64_t offset, std::int64_t length) const;

  std::filesystem::path path_;
  descriptor file_;
  header header_;
  std::int64_t generation_read_ = -1;
  std::int64_t end_read_ = 0;
};

}  // namespace weir::detail::local
