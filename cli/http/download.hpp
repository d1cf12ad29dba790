#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "http/part_file.hpp"
#include "output/spool.hpp"
#include "system/descriptor.hpp"

namespace cli {

/// The file of `-o`. It does not appear before `keep`, and an older file stays until then.
/// Throws `item_error` for a path that cannot be used, and `fatal_error` if the disk takes no more.
class download {
 public:
  /// Given the `url`, a large download leaves its part on disk, and takes up one that was left before.
  download(const std::string& path, std::optional<std::string_view> url);
  /// Writes to an open descriptor at `keep`, after whatever that already holds.
  explicit download(int inherited);
  download(const download&) = delete;
  download& operator=(const download&) = delete;
  ~download();

  /// Drops what it holds. Without a validator, what follows cannot be continued.
  void start_over(std::string_view validator);
  void append(std::string_view bytes);
  void keep();

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] const std::string& validator() const noexcept { return validator_; }
  /// Whether it holds a part whose rest can be asked for.
  [[nodiscard]] bool can_go_on() const noexcept { return size_ != 0 && !validator_.empty(); }
  /// Whether that part outlasts this object.
  [[nodiscard]] bool is_part_on_disk() const noexcept { return part_ && part_->is_ours(); }
  /// Nothing is left of it once this object ends.
  void drop_part() noexcept;
  void copy_start(spool& into, std::uint64_t length) const;

  /// Where the bytes take up space until `keep`. Empty for a device.
  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }

 private:
  void open_temporary(std::optional<std::string_view> url);
  void name_part();
  [[nodiscard]] bool link_as(const std::filesystem::path& name) const;

  std::filesystem::path target_;
  std::filesystem::path folder_;
  /// Empty while the file has no name. That is how it starts, except on a filesystem such as NFS.
  std::filesystem::path temporary_;
  descriptor file_;
  std::uint64_t size_ = 0;
  std::string validator_;
  std::optional<part_file> part_;
  bool is_device_ = false;
  bool replaces_file_ = false;
  std::optional<int> inherited_;
  spool held_;  // For `inherited_`.
};

/// The number of the descriptor that `path` stands for, as `/dev/stderr` and `/dev/fd/3` do.
[[nodiscard]] std::optional<int> descriptor_named_by(std::filesystem::path path);

}  // namespace cli
