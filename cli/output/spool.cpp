#include "output/spool.hpp"

#include <fcntl.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "system/descriptor.hpp"

namespace cli {
namespace {

constexpr std::size_t memory_of_all = std::size_t{4} << 20;

std::atomic<std::size_t> bytes_in_memory{0};

descriptor make_temporary_file() {
  const char* chosen = ::secure_getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  const std::string action = "make a temporary file in " + folder;
  std::string path = folder + "/weir-XXXXXX";
  descriptor file = own(::mkostemp(path.data(), O_CLOEXEC), action);
  ::unlink(path.c_str());
  return file;
}

/// One nameless file of reusable blocks, so that waiting output costs no descriptors.
class block_file {
 public:
  std::uint32_t put(std::string_view bytes) {
    const std::uint32_t number = allocate();
    for (off_t at = start_of(number); !bytes.empty();) {
      const ssize_t written = ::pwrite(file_.get(), bytes.data(), bytes.size(), at);
      if (written < 0) fail_to("write to a temporary file");
      bytes.remove_prefix(static_cast<std::size_t>(written));
      at += written;
    }
    return number;
  }

  void get(std::uint32_t number, std::string& into) const {
    const ssize_t got = ::pread(file_.get(), into.data(), into.size(), start_of(number));
    if (std::cmp_not_equal(got, into.size())) fail_to("read a temporary file");
  }

  void release(std::uint32_t number) {
    const std::scoped_lock lock{mutex_};
    vacant_.push_back(number);
  }

 private:
  static off_t start_of(std::uint32_t number) { return off_t{number} * off_t{spool::piece_size}; }

  std::uint32_t allocate() {
    const std::scoped_lock lock{mutex_};
    if (!file_.is_open()) file_ = make_temporary_file();
    if (vacant_.empty()) return used_++;
    const std::uint32_t number = vacant_.back();
    vacant_.pop_back();
    return number;
  }

  std::mutex mutex_;  // Guards the changes of what follows.
  descriptor file_;
  std::uint32_t used_ = 0;
  std::vector<std::uint32_t> vacant_;
};

block_file& shared_file() {
  static block_file file;
  return file;
}

}  // namespace

spool::~spool() {
  bytes_in_memory -= recent_.size();
  for (const block& each : blocks_) shared_file().release(each.number);
}

void spool::swap(spool& other) noexcept {
  blocks_.swap(other.blocks_);
  recent_.swap(other.recent_);
  std::swap(size_, other.size_);
  std::swap(last_byte_, other.last_byte_);
}

void spool::append(std::string_view bytes) {
  if (bytes.empty()) return;
  last_byte_ = bytes.back();
  while (!bytes.empty()) {
    if (recent_.size() == piece_size) spill();
    const std::string_view taken = bytes.substr(0, piece_size - recent_.size());
    recent_ += taken;
    size_ += taken.size();
    bytes_in_memory += taken.size();
    bytes.remove_prefix(taken.size());
  }
}

void spool::limit_memory() {
  if (!recent_.empty() && bytes_in_memory > memory_of_all) spill();
  recent_.shrink_to_fit();
}

void spool::spill() {
  blocks_.push_back({shared_file().put(recent_), static_cast<std::uint32_t>(recent_.size())});
  bytes_in_memory -= recent_.size();
  recent_.clear();
}

std::string_view spool::piece(std::size_t index, std::string& scratch) const {
  if (index == blocks_.size()) return recent_;
  scratch.resize(blocks_[index].size);
  shared_file().get(blocks_[index].number, scratch);
  return scratch;
}

std::string spool::head(std::size_t length) const {
  std::string text;
  std::string scratch;
  for (std::size_t index = 0; index < pieces() && text.size() < length; ++index) {
    text += piece(index, scratch).substr(0, length - text.size());
  }
  return text;
}

void spool::for_each_piece(const std::function<void(std::string_view)>& visit) const {
  std::string scratch;
  for (std::size_t index = 0; index < pieces(); ++index) visit(piece(index, scratch));
}

}  // namespace cli
