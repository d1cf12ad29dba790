#include "http/body_writer.hpp"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include <fmt/core.h>

#include "exit_code.hpp"
#include "input/item.hpp"

namespace cli {
namespace {

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20;
/// For a body that is printed, and whose size was not announced.
constexpr std::uint64_t default_max_mebibytes = 2048;
/// What a large body must leave free for the other items and the state.
constexpr std::uint64_t reserved_space = 256 * mebibyte;

}  // namespace

void body_writer::expect(std::uint64_t size) {
  is_size_known_ = true;
  check_size(size_ + size);
}

void body_writer::check_size(std::uint64_t size) const {
  if (max_size_.value_or(0) != 0 && size > *max_size_) {
    throw item_error(fmt::format("the body is larger than --max-filesize, {} bytes", *max_size_));
  }
  if (!max_size_ && file_ == nullptr && !is_size_known_ && size > default_max_mebibytes * mebibyte) {
    throw item_error(
        fmt::format("the body has not ended after {} MiB; save it with -o, or set --max-filesize",
                    default_max_mebibytes));
  }
}

void body_writer::check_free_space() const {
  std::error_code unknown;
  const std::filesystem::path folder =
      file_ != nullptr ? file_->folder() : std::filesystem::temp_directory_path(unknown);
  const std::filesystem::space_info space = std::filesystem::space(folder, unknown);
  // Some network filesystems report no size at all.
  if (unknown || space.capacity == 0 || space.available >= std::min(size_, reserved_space)) return;
  throw item_error(
      fmt::format("the body is too large: the disk is nearly full after {} MiB of it", size_ / mebibyte));
}

void body_writer::append(std::string_view bytes) {
  const std::uint64_t before = size_;
  size_ += bytes.size();
  check_size(size_);
  if (size_ / mebibyte != before / mebibyte) check_free_space();
  try {
    if (file_ != nullptr) file_->append(bytes);
    if (file_ == nullptr || before < bytes_judged_) printed_.append(bytes);
  } catch (const fatal_error& unwritable) {
    if (before < mebibyte) throw;
    throw item_error(fmt::format("after {} MiB of the body: {}", before / mebibyte, unwritable.what()));
  }
}

}  // namespace cli
