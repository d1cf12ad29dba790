#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "system/descriptor.hpp"

namespace cli {

/// The unfinished download that a run with a state leaves as `NAME.weir-part`. Beside it,
/// `NAME.weir-part.info` says what it is a part of. Whoever writes to the part holds a lock on it.
/// A part only saves time, so trouble with these files is no error.
class part_file {
 public:
  struct contents {
    descriptor file;  // Positioned at its end.
    std::uint64_t size;
    std::string validator;
  };

  part_file(const std::filesystem::path& target, std::string_view url);

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  /// Whether the part on disk is described, and this object's.
  [[nodiscard]] bool is_ours() const noexcept { return is_ours_; }

  /// The part that was left for this URL, if nobody is using it. One that cannot be continued is removed.
  [[nodiscard]] std::optional<contents> take_up();

  /// Links an open file to `path`, and returns whether it could.
  [[nodiscard]] bool give_name(int file) const;
  /// Only the first `synced_size` bytes are trusted after the machine has restarted.
  void describe(std::uint64_t synced_size, std::string_view validator);
  /// For a download that has broken off.
  void leave(int file, std::uint64_t size, std::string_view validator);
  /// Removes the description, which makes the part an ordinary temporary file.
  void forget() noexcept;

 private:
  std::filesystem::path path_;
  std::filesystem::path description_;
  std::size_t url_hash_;  // The URL itself may hold a secret.
  bool is_ours_ = false;
};

}  // namespace cli
