#pragma once

#include <filesystem>
#include <optional>

#include "sqlite/database.hpp"
#include "sqlite/writer_lock.hpp"

namespace weir::detail::sqlite {

/// An open file that is known to be ours, in a format that we understand.
class state_file {
 public:
  /// A writer creates the file if it is absent or empty. Throws `errc::unavailable`.
  state_file(const std::filesystem::path& path, bool is_read_only);
  state_file(const state_file&) = delete;
  state_file& operator=(const state_file&) = delete;
  ~state_file();

  [[nodiscard]] database& data() noexcept { return *data_; }
  [[nodiscard]] bool is_read_only() const noexcept { return !lock_; }
  [[nodiscard]] bool has_live_writer() const { return lock_ || writer_lock::is_held(file_); }

  /// After a failure: closing is to write nothing more.
  void leave_as_it_is() noexcept { is_sound_ = false; }

 private:
  [[nodiscard]] bool has_content() const;
  void open_checked(bool is_read_only);
  void check_version(std::int64_t version) const;
  void create() const;

  std::filesystem::path shown_;
  std::filesystem::path file_;  // Absolute, so that SQLite reads nothing into it, and with no link in it.
  std::optional<writer_lock> lock_;
  std::optional<database> data_;
  bool is_sound_ = true;
};

}  // namespace weir::detail::sqlite
