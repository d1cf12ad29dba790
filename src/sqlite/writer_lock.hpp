#pragma once

#include <filesystem>

namespace weir::detail::sqlite {

/// The right to write a state file. It is a lock on FILE-lock, which ends with its process however that dies.
class writer_lock {
 public:
  /// Throws `errc::unavailable`, naming `shown`.
  writer_lock(const std::filesystem::path& file, const std::filesystem::path& shown);
  writer_lock(const writer_lock&) = delete;
  writer_lock& operator=(const writer_lock&) = delete;
  ~writer_lock();

  /// Takes no lock, so it keeps no writer out.
  [[nodiscard]] static bool is_held(const std::filesystem::path& file);

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace weir::detail::sqlite
