#pragma once

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "exit_code.hpp"

namespace cli {

/// Owns a file descriptor, or holds -1.
class descriptor {
 public:
  descriptor() noexcept = default;
  explicit descriptor(int owned) noexcept : number_(owned) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor() {
    if (is_open()) ::close(number_);
  }

  [[nodiscard]] int get() const noexcept { return number_; }
  [[nodiscard]] bool is_open() const noexcept { return number_ >= 0; }
  [[nodiscard]] int release() noexcept { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

struct pipe_ends {
  descriptor read;
  descriptor write;
};

/// Becomes readable, for `poll`, once it is rung from any thread.
class bell {
 public:
  bell();

  void ring() const noexcept;
  [[nodiscard]] int get() const noexcept { return event_.get(); }

 private:
  descriptor event_;
};

/// Throws `fatal_error`, saying "cannot `action`" and why, from `errno`.
[[noreturn]] void fail_to(std::string_view action, exit_code code = exit_code::cannot_go_on);

/// Takes what a call that makes a descriptor returned, or fails.
descriptor own(int made, std::string_view action, exit_code code = exit_code::cannot_go_on);

pipe_ends make_pipe();

/// Returns 0 at the end.
std::size_t read_some(int from, std::span<char> into, std::string_view name,
                      exit_code code = exit_code::cannot_go_on);
void write_all(int to, std::string_view bytes, std::string_view name);

[[nodiscard]] bool is_regular_file(int number) noexcept;

/// Where the next write will go in a regular file. 0 for anything else.
[[nodiscard]] std::uint64_t write_offset(int number) noexcept;

/// The byte before `write_offset`, if there is one and the file can be read.
[[nodiscard]] std::optional<char> last_byte_written(int number);

/// Whether it is a file as `>` opens one, and not as `>>` does.
[[nodiscard]] bool overwrites_a_file(int number) noexcept;

/// Keeps a closed standard descriptor's number from going to a pipe. Using it still fails.
void reserve_standard_descriptors();

/// Makes a closed pipe, and a file that has grown too large, errors to report.
void ignore_write_signals() noexcept;

/// Raises the limit towards `wanted` if it is lower, and returns it.
std::int64_t raise_descriptor_limit(std::int64_t wanted);

}  // namespace cli
