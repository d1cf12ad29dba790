#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cli {

inline constexpr std::size_t longest_item = std::size_t{1} << 20;

/// A line, a NUL-separated item or a JSON value.
struct input_record {
  std::uint64_t line = 0;  // Where it begins.
  std::string_view text;
  std::string_view line_end{};  // LF, CRLF or CR; empty at the end of the input. It never dangles.
};

/// Cuts a stream of bytes into records. The result does not depend on how the bytes arrive.
class record_splitter {
 public:
  virtual ~record_splitter() = default;

  /// Call only after `next` has returned nothing. No bytes mean the end of the input.
  virtual void supply(std::string_view bytes) = 0;
  /// The next whole record, valid until the next call. Throws `fatal_error` if the input is unreadable.
  virtual std::optional<input_record> next() = 0;
};

}  // namespace cli
