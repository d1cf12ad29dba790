#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "output/spool.hpp"
#include "system/descriptor.hpp"

namespace cli {

/// The file of `-o`. Neither it nor its folders appear before `keep`, and an older file stays until then.
/// Throws `item_error` for a path that cannot be used, and `fatal_error` if the disk takes no more.
class download {
 public:
  explicit download(const std::string& path);
  /// Writes to an open descriptor at `keep`, after whatever that already holds.
  explicit download(int inherited);
  download(const download&) = delete;
  download& operator=(const download&) = delete;
  ~download();

  void append(std::string_view bytes);
  void keep();

  /// Where the bytes take up space until `keep`. Empty for a device.
  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }

 private:
  void open_temporary();
  [[nodiscard]] bool link_as(const std::filesystem::path& name) const;

  std::filesystem::path target_;
  std::filesystem::path folder_;
  /// Empty while the file has no name. That is how it starts, except on a filesystem such as NFS.
  std::filesystem::path temporary_;
  descriptor file_;
  bool is_device_ = false;
  bool replaces_file_ = false;
  std::optional<int> inherited_;
  spool held_;  // For `inherited_`.
};

/// The number of the descriptor that `path` stands for, as `/dev/stderr` and `/dev/fd/3` do.
[[nodiscard]] std::optional<int> descriptor_named_by(std::filesystem::path path);

}  // namespace cli
