#include "http/download.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdio>
#include <random>

#include <fmt/core.h>

#include "http/source_file.hpp"
#include "input/item.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view saving = "save the reply";

// Folders that are made below it will be on its filesystem.
fs::path nearest_existing_folder(const fs::path& file) {
  fs::path folder = file.parent_path();
  while (folder.has_relative_path() && ::access(folder.c_str(), F_OK) != 0) folder = folder.parent_path();
  return folder.empty() ? "." : folder;
}

fs::path unused_name_in(const fs::path& folder) {
  std::random_device random;
  return folder / fmt::format(".weir-{:08x}{:08x}", random(), random());
}

void throw_if_failed(const std::error_code& error) {
  if (!error) return;
  errno = error.value();
  fail_item_to(saving);
}

}  // namespace

download::download(const std::string& path) : target_(path) {
  struct stat older{};
  if (::stat(path.c_str(), &older) != 0) {
    if (errno != ENOENT) fail_item_to(saving);
    if (!target_.has_filename()) throw item_error("the path to save to has no file name");
    open_unseen();
  } else if (S_ISREG(older.st_mode)) {
    std::error_code error;
    target_ = fs::canonical(target_, error);  // A symbolic link stays one.
    throw_if_failed(error);
    open_unseen();
    ::fchmod(file_.get(), older.st_mode & 0777);
  } else if (S_ISCHR(older.st_mode)) {
    is_device_ = true;
    file_ = descriptor{::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY)};
    if (!file_.is_open()) fail_item_to(saving);
  } else {
    throw item_error("the path to save to is not a regular file");
  }
}

download::~download() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void download::open_unseen() {
  const fs::path folder = nearest_existing_folder(target_);
  int opened = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (opened < 0 && errno == EOPNOTSUPP) {
    temporary_ = unused_name_in(folder);
    opened = ::open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  }
  if (opened < 0) fail_item_to(saving);
  file_ = descriptor{opened};
}

void download::append(std::string_view bytes) { write_all(file_.get(), bytes, "the file of -o"); }

bool download::link_as(const fs::path& name) const {
  const std::string self = fmt::format("/proc/self/fd/{}", file_.get());
  if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) return true;
  if (errno != EEXIST) fail_item_to(saving);
  return false;
}

void download::keep() {
  if (is_device_) return;
  std::error_code error;
  if (target_.has_parent_path()) fs::create_directories(target_.parent_path(), error);
  throw_if_failed(error);

  if (temporary_.empty() && link_as(target_)) return;
  while (temporary_.empty()) {  // Only `rename` replaces a file in one step.
    const fs::path name = unused_name_in(target_.parent_path());
    if (link_as(name)) temporary_ = name;
  }
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail_item_to(saving);
  temporary_.clear();
}

}  // namespace cli
