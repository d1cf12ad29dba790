#include "http/part_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <utility>

#include <fmt/core.h>

namespace cli {
namespace {

constexpr std::string_view part_format = "weir-part-1";

const std::string& id_of_this_boot() {
  static const std::string id = [] {
    std::string text = "unknown";
    std::ifstream{"/proc/sys/kernel/random/boot_id"} >> text;
    return text;
  }();
  return id;
}

}  // namespace

part_file::part_file(const std::filesystem::path& target, std::string_view url)
    : path_(target.native() + ".weir-part"),
      description_(path_.native() + ".info"),
      url_hash_(std::hash<std::string_view>{}(url)) {}

std::optional<part_file::contents> part_file::take_up() {
  descriptor file{::open(path_.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW)};
  if (!file.is_open() || ::flock(file.get(), LOCK_EX | LOCK_NB) != 0) return std::nullopt;
  // Its last holder may have finished, and renamed it, before the lock was ours.
  struct stat opened{};
  struct stat named{};
  if (::fstat(file.get(), &opened) != 0 || ::stat(path_.c_str(), &named) != 0 ||
      opened.st_ino != named.st_ino) {
    return std::nullopt;
  }

  std::string format;
  std::size_t url_hash = 0;
  std::string boot;
  off_t synced_size = 0;
  std::string validator;
  std::ifstream description{description_};
  description >> format >> url_hash >> boot >> synced_size >> std::ws;
  const bool is_whole = std::getline(description, validator) && !description.eof();
  if (!format.empty() && format != part_format) return std::nullopt;

  const off_t size = boot == id_of_this_boot() ? opened.st_size : std::min(opened.st_size, synced_size);
  if (!is_whole || url_hash != url_hash_ || size <= 0 || ::ftruncate(file.get(), size) != 0 ||
      ::lseek(file.get(), size, SEEK_SET) != size) {
    forget();
    ::unlink(path_.c_str());
    return std::nullopt;
  }
  describe(static_cast<std::uint64_t>(std::min(size, synced_size)), validator);
  return contents{std::move(file), static_cast<std::uint64_t>(size), std::move(validator)};
}

bool part_file::give_name(int file) const {
  const std::string self = fmt::format("/proc/self/fd/{}", file);
  return ::flock(file, LOCK_EX | LOCK_NB) == 0 &&
         ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

void part_file::describe(std::uint64_t synced_size, std::string_view validator) {
  std::ofstream description{description_};
  description << fmt::format("{} {} {} {} {}\n", part_format, url_hash_, id_of_this_boot(), synced_size,
                             validator);
  is_ours_ = description.flush().good();
}

void part_file::leave(int file, std::uint64_t size, std::string_view validator) {
  if (::fdatasync(file) == 0) describe(size, validator);
}

void part_file::forget() noexcept {
  ::unlink(description_.c_str());
  is_ours_ = false;
}

}  // namespace cli
