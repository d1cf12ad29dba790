#pragma once

// The right to write a state file is two locks, which end with their process however that dies.
//
// A lock on FILE-lock guards the name: the creation of the file, and the log that is named after it. It is
// also the only lock that weir 1.0 takes. A lock on the file itself holds under each of its names, and when
// FILE-lock is deleted.

#include <filesystem>
#include <memory>

namespace weir::detail::sqlite {

class name_lock {
 public:
  /// Throws `errc::unavailable`, naming `shown`.
  name_lock(const std::filesystem::path& file, const std::filesystem::path& shown);
  name_lock(const name_lock&) = delete;
  name_lock& operator=(const name_lock&) = delete;
  ~name_lock();

  /// Takes no lock, so it keeps no writer out.
  [[nodiscard]] static bool is_held(const std::filesystem::path& file);

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

/// Closing any descriptor of a file drops the locks that SQLite holds on it in this process. So these objects
/// share their descriptors, and each connection to the file must end before its own `file_lock` does.
class file_lock {
 public:
  /// Only a writer takes the lock. Throws `errc::unavailable`, naming `shown`.
  file_lock(const std::filesystem::path& file, const std::filesystem::path& shown, bool is_writer);
  file_lock(const file_lock&) = delete;
  file_lock& operator=(const file_lock&) = delete;
  ~file_lock();

  /// By anyone.
  [[nodiscard]] bool is_held() const;
  /// Whether `name` still leads to this file.
  [[nodiscard]] bool is_named(const std::filesystem::path& name) const;

 private:
  struct open_file;

  std::shared_ptr<open_file> file_;
  bool is_writer_;
};

}  // namespace weir::detail::sqlite
