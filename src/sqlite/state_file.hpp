#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "sqlite/database.hpp"
#include "sqlite/writer_lock.hpp"

namespace weir::detail::sqlite {

/// An open file that is known to be ours, in a format that we understand.
class state_file {
 public:
  /// A writer creates the file if it is absent or empty, and migrates an old one. Throws `errc::unavailable`.
  state_file(const std::filesystem::path& path, bool is_read_only);
  state_file(const state_file&) = delete;
  state_file& operator=(const state_file&) = delete;
  ~state_file();

  [[nodiscard]] database& data() noexcept { return *data_; }
  [[nodiscard]] bool is_read_only() const noexcept { return !name_lock_; }
  [[nodiscard]] bool has_live_writer() const { return file_lock_->is_held() || name_lock::is_held(file_); }

  /// Comes before each of a reader's transactions.
  void prepare_to_read();

  /// After a failure: closing is to write nothing more.
  void leave_as_it_is() noexcept { is_sound_ = false; }

 private:
  [[nodiscard]] bool has_content() const;
  void open_to_read();
  void open_to_write();
  bool check_header(database::access how);
  void check_log(bool uses_log) const;
  void check_format(std::int64_t format) const;
  std::int64_t read_format();
  void remove_logs() const;
  void create() const;

  std::filesystem::path shown_;
  std::filesystem::path file_;  // Absolute, so that SQLite reads nothing into it, and with no link in it.
  std::optional<name_lock> name_lock_;
  std::optional<file_lock> file_lock_;
  std::optional<database> data_;
  bool ignores_log_ = false;
  bool is_sound_ = true;
};

}  // namespace weir::detail::sqlite
