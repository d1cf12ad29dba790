#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "system/descriptor.hpp"

namespace cli {

/// The file of `--results`. Throws `fatal_error`.
class output_file {
 public:
  /// Opens and locks it if it exists. Changes nothing.
  explicit output_file(std::string name);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] std::int64_t size() const;

  /// Visits these bytes in pieces. False if the file ends before they do.
  bool read(std::int64_t offset, std::int64_t length, const std::function<void(std::string_view)>& visit);

  /// Creates the file or cuts it to this size, and makes it standard output.
  void become_output(std::int64_t kept_size);

  void sync() const;

  /// Writes a new file beside this one, from the bytes that `fill` passes on, and puts it on disk.
  void write_replacement(const std::function<void(const std::function<void(std::string_view)>&)>& fill);
  void replace();

  /// Throws, saying that the file is left as it is and why.
  [[noreturn]] void refuse(std::string_view why) const;

 private:
  void open(int flags);
  void sync_folder() const;

  std::string name_;
  std::filesystem::path path_;  // With links resolved.
  std::filesystem::path replacement_;
  descriptor file_;
  std::string buffer_;
  std::int64_t buffer_offset_ = 0;
};

}  // namespace cli
