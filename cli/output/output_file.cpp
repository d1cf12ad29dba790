#include "output/output_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <system_error>
#include <utility>

#include <fmt/core.h>

namespace cli {

output_file::output_file(std::string name) : name_(std::move(name)) {
  std::error_code absent;
  const std::filesystem::file_status found = std::filesystem::status(name_, absent);
  if (exists(found) && !is_regular_file(found)) refuse("it is not an ordinary file");
  path_ = std::filesystem::weakly_canonical(std::filesystem::absolute(name_), absent);
  replacement_ = path_.parent_path() / ("." + path_.filename().string() + ".weir-new");
  if (exists(found)) open(0);
}

void output_file::open(int flags) {
  file_ = own(::open(name_.c_str(), flags | O_RDWR | O_APPEND | O_CLOEXEC, 0666), "open " + name_,
              exit_code::bad_usage);
  if (::flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse("another run is writing it");
  }
}

std::int64_t output_file::size() const { return file_.is_open() ? ::lseek(file_.get(), 0, SEEK_END) : 0; }

bool output_file::read(std::int64_t offset, std::int64_t length,
                       const std::function<void(std::string_view)>& visit) {
  constexpr std::int64_t least_read = 4096;
  constexpr std::int64_t most_read = std::int64_t{1} << 20;
  while (length != 0) {
    if (offset < buffer_offset_ || offset >= buffer_offset_ + std::ssize(buffer_)) {
      if (!file_.is_open()) return false;
      buffer_.resize(static_cast<std::size_t>(std::clamp(length, least_read, most_read)));
      const ssize_t got = ::pread(file_.get(), buffer_.data(), buffer_.size(), offset);
      if (got < 0) fail_to("read " + name_);
      buffer_.resize(static_cast<std::size_t>(got));
      buffer_offset_ = offset;
      if (got == 0) return false;
    }
    const std::string_view piece = std::string_view{buffer_}.substr(
        static_cast<std::size_t>(offset - buffer_offset_), static_cast<std::size_t>(length));
    visit(piece);
    offset += std::ssize(piece);
    length -= std::ssize(piece);
  }
  return true;
}

void output_file::become_output(std::int64_t kept_size) {
  buffer_.clear();
  if (!file_.is_open()) {
    open(O_CREAT);
    sync_folder();
  }
  if (size() != kept_size && ::ftruncate(file_.get(), kept_size) != 0) fail_to("write to " + name_);
  if (::dup2(file_.get(), STDOUT_FILENO) < 0) fail_to("write to " + name_);
  ::unlink(replacement_.c_str());  // From a run that was killed.
}

void output_file::sync() const {
  if (::fdatasync(file_.get()) != 0 && errno != EINVAL) fail_to("put " + name_ + " on disk");
}

void output_file::write_replacement(
    const std::function<void(const std::function<void(std::string_view)>&)>& fill) try {
  const std::string name = replacement_.string();
  const descriptor copy =
      own(::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600), "create " + name);
  std::string held;
  fill([&](std::string_view bytes) {
    held += bytes;
    if (held.size() >= std::size_t{64} << 10) write_all(copy.get(), std::exchange(held, {}), name);
  });
  write_all(copy.get(), held, name);
  if (struct stat old{}; ::fstat(file_.get(), &old) == 0) ::fchmod(copy.get(), old.st_mode);
  if (::fsync(copy.get()) != 0) fail_to("write to " + name);
} catch (...) {
  ::unlink(replacement_.c_str());
  throw;
}

void output_file::replace() {
  if (std::rename(replacement_.c_str(), path_.c_str()) != 0) fail_to("replace " + name_);
  sync_folder();
}

void output_file::sync_folder() const {
  const descriptor folder{::open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (folder.is_open()) ::fsync(folder.get());
}

void output_file::refuse(std::string_view why) const {
  throw fatal_error(exit_code::bad_usage, fmt::format("--results {} is left as it is: {}", name_, why));
}

}  // namespace cli
