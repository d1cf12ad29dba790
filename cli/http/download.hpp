#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "system/descriptor.hpp"

namespace cli {

/// The file of `-o`. Neither it nor its folders appear before `keep`, and an older file stays until then.
/// Throws `item_error` for a path that cannot be used, and `fatal_error` if the disk takes no more.
class download {
 public:
  explicit download(const std::string& path);
  download(const download&) = delete;
  download& operator=(const download&) = delete;
  ~download();

  void append(std::string_view bytes);
  void keep();

 private:
  void open_unseen();
  [[nodiscard]] bool link_as(const std::filesystem::path& name) const;

  std::filesystem::path target_;
  /// Empty while the file has no name. That is how it starts, except on a filesystem such as NFS.
  std::filesystem::path temporary_;
  descriptor file_;
  bool is_device_ = false;
};

}  // namespace cli
