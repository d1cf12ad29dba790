#include "output/spool.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <vector>

namespace cli {
namespace {

constexpr std::size_t most_in_memory = std::size_t{16} << 10;
constexpr std::size_t copy_size = std::size_t{128} << 10;
constexpr std::string_view file_name = "a temporary file";

descriptor make_temporary_file() {
  const char* chosen = ::secure_getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  const std::string action = "make a temporary file in " + folder;
  std::string path = folder + "/weir-XXXXXX";
  descriptor file = own(::mkostemp(path.data(), O_CLOEXEC), action);
  ::unlink(path.c_str());
  return file;
}

}  // namespace

void spool::append(std::string_view bytes) {
  if (bytes.empty()) return;
  last_byte_ = bytes.back();
  if (!rest_.is_open() && head_.size() + bytes.size() <= most_in_memory) {
    head_ += bytes;
    return;
  }
  if (!rest_.is_open()) rest_ = make_temporary_file();
  write_all(rest_.get(), bytes, file_name);
}

void spool::copy_to(int destination, std::string_view name) const {
  write_all(destination, head_, name);
  if (!rest_.is_open()) return;
  ::lseek(rest_.get(), 0, SEEK_SET);
  std::vector<char> buffer(copy_size);
  while (const std::size_t got = read_some(rest_.get(), buffer, file_name)) {
    write_all(destination, {buffer.data(), got}, name);
  }
}

}  // namespace cli
