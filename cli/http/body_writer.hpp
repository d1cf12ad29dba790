#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "http/download.hpp"
#include "output/spool.hpp"

namespace cli {

/// Writes a reply's body to its file or its spool. A body that is too large fails its own item, before it can
/// fill the disk and so end the run.
class body_writer {
 public:
  /// Writes to `file` unless that is null, and then only its first `bytes_judged` to the spool. `max_size` is
  /// that of `--max-filesize`.
  body_writer(download* file, spool& printed, std::optional<std::uint64_t> max_size,
              std::uint64_t bytes_judged) noexcept
      : file_(file),
        printed_(printed),
        max_size_(max_size),
        bytes_judged_(bytes_judged),
        size_(file != nullptr ? file->size() : 0) {}

  /// Notes the size that the reply announces. Throws `item_error`.
  void expect(std::uint64_t size);

  /// Throws `item_error`, or `fatal_error` if even a small body cannot be written.
  void append(std::string_view bytes);

 private:
  void check_size(std::uint64_t size) const;
  void check_free_space() const;

  download* file_;
  spool& printed_;
  std::optional<std::uint64_t> max_size_;
  std::uint64_t bytes_judged_;
  std::uint64_t size_;
  bool is_size_known_ = false;
};

}  // namespace cli
