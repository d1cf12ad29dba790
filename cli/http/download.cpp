#include "http/download.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <random>
#include <utility>

#include <fmt/core.h>

#include "http/source_file.hpp"
#include "input/item.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view saving = "save the reply";
/// A smaller part is quicker to fetch again than to keep track of.
constexpr std::uint64_t smallest_part_on_disk = std::uint64_t{1} << 20;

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

download::download(const std::string& path, std::optional<std::string_view> url) : target_(path) {
  struct stat older{};
  if (::stat(path.c_str(), &older) != 0) {
    if (errno != ENOENT) fail_item_to(saving);
    if (!target_.has_filename()) throw item_error("the path to save to has no file name");
    open_temporary(url);
  } else if (S_ISREG(older.st_mode)) {
    std::error_code error;
    target_ = fs::canonical(target_, error);  // A symbolic link stays one.
    throw_if_failed(error);
    open_temporary(url);
    ::fchmod(file_.get(), older.st_mode & 0777);
    replaces_file_ = true;
  } else if (S_ISCHR(older.st_mode)) {
    is_device_ = true;
    file_ = descriptor{::open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY)};
    if (!file_.is_open()) fail_item_to(saving);
  } else {
    throw item_error("the path to save to is not a regular file");
  }
}

download::download(int inherited) : inherited_(inherited) {
  std::error_code unknown;
  folder_ = fs::temp_directory_path(unknown);
}

download::~download() {
  if (is_part_on_disk()) {
    part_->leave(file_.get(), size_, validator_);
  } else if (!temporary_.empty()) {
    ::unlink(temporary_.c_str());
  }
}

void download::open_temporary(std::optional<std::string_view> url) {
  folder_ = nearest_existing_folder(target_);
  if (url) part_.emplace(target_, *url);
  if (std::optional<part_file::contents> left = part_ ? part_->take_up() : std::nullopt) {
    file_ = std::move(left->file);
    size_ = left->size;
    validator_ = std::move(left->validator);
    temporary_ = part_->path();
    return;
  }
  int opened = ::open(folder_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  if (opened < 0 && errno == EOPNOTSUPP) {
    temporary_ = unused_name_in(folder_);
    opened = ::open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
  }
  if (opened < 0) fail_item_to(saving);
  file_ = descriptor{opened};
}

void download::drop_part() noexcept {
  validator_.clear();
  if (is_part_on_disk()) part_->forget();
}

void download::start_over(std::string_view validator) {
  if (inherited_ || is_device_) return;
  drop_part();
  validator_ = validator;
  if (std::exchange(size_, 0) == 0) return;
  if (::ftruncate(file_.get(), 0) != 0 || ::lseek(file_.get(), 0, SEEK_SET) != 0) fail_item_to(saving);
}

void download::append(std::string_view bytes) {
  if (inherited_) return held_.append(bytes);
  write_all(file_.get(), bytes, "the file of -o");
  const bool was_small = size_ < smallest_part_on_disk;
  size_ += bytes.size();
  if (part_ && was_small && size_ >= smallest_part_on_disk && can_go_on()) name_part();
}

// If that fails, as for a name that is too long, the download goes on all the same.
void download::name_part() {
  std::error_code ignored;
  if (target_.has_parent_path()) fs::create_directories(target_.parent_path(), ignored);
  if (temporary_ != part_->path()) {
    if (!part_->give_name(file_.get())) return;
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
    temporary_ = part_->path();
  }
  part_->describe(0, validator_);
}

void download::copy_start(spool& into, std::uint64_t length) const {
  std::string piece(spool::piece_size, '\0');
  for (std::uint64_t at = 0; at < std::min(length, size_);) {
    const ssize_t got = ::pread(file_.get(), piece.data(), piece.size(), static_cast<off_t>(at));
    if (got <= 0) fail_item_to(saving);
    into.append({piece.data(), static_cast<std::size_t>(got)});
    at += static_cast<std::uint64_t>(got);
  }
}

bool download::link_as(const fs::path& name) const {
  const std::string self = fmt::format("/proc/self/fd/{}", file_.get());
  if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0) return true;
  if (errno != EEXIST) fail_item_to(saving);
  return false;
}

void download::keep() {
  if (inherited_) {
    return held_.for_each_piece(
        [&](std::string_view piece) { write_all(*inherited_, piece, "the file of -o"); });
  }
  if (is_device_) return;
  drop_part();
  // Without this, a power loss could leave neither the older file nor the new one. NFS, where the file has
  // a temporary name, may report a failed write no earlier than here.
  if ((replaces_file_ || !temporary_.empty()) && ::fdatasync(file_.get()) != 0 && errno != EINVAL) {
    fail_item_to(saving);
  }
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

std::optional<int> descriptor_named_by(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  const fs::path own_descriptors = fs::canonical("/proc/self/fd", error);
  for (int links = 0; links < most_links && !error; ++links) {
    const fs::path folder = fs::canonical(path.has_parent_path() ? path.parent_path() : ".", error);
    if (error) break;
    if (folder == own_descriptors) {
      const std::string name = path.filename();
      int number = -1;
      std::from_chars(name.data(), name.data() + name.size(), number);
      return number;
    }
    path = folder / fs::read_symlink(path, error);
  }
  return std::nullopt;
}

}  // namespace cli
