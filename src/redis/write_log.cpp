// An entry is its mark, its number of words, and then each word's size and bytes.

#include "redis/write_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

namespace weir::detail::redis {
namespace {

std::FILE* open_nameless_file() {
  std::error_code unusable;
  std::string path = std::filesystem::temp_directory_path(unusable) / "weir-XXXXXX";
  const int descriptor = unusable ? -1 : mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  unlink(path.c_str());
  std::FILE* stream = fdopen(descriptor, "w+");
  if (stream == nullptr) close(descriptor);
  return stream;
}

bool write_number(std::FILE* to, std::int64_t number) {
  return std::fwrite(&number, sizeof number, 1, to) == 1;
}
bool read_number(std::FILE* from, std::int64_t& number) {
  return std::fread(&number, sizeof number, 1, from) == 1;
}

bool write_entry(std::FILE* to, std::int64_t mark, const command& words) {
  const auto write_word = [&](const std::string& word) {
    return write_number(to, std::ssize(word)) && std::fwrite(word.data(), 1, word.size(), to) == word.size();
  };
  return write_number(to, mark) && write_number(to, std::ssize(words)) &&
         std::ranges::all_of(words, write_word);
}

bool read_entry(std::FILE* from, std::int64_t& mark, command& words) {
  std::int64_t size = 0;
  if (!read_number(from, mark) || !read_number(from, size)) return false;
  words.resize(static_cast<std::size_t>(size));
  for (std::string& word : words) {
    if (!read_number(from, size)) return false;
    word.resize(static_cast<std::size_t>(size));
    if (std::fread(word.data(), 1, word.size(), from) != word.size()) return false;
  }
  return true;
}

}  // namespace

void write_log::closer::operator()(std::FILE* stream) const noexcept {
  static_cast<void>(std::fclose(stream));
}

void write_log::append(std::int64_t mark, const command& words) {
  if (newer_.size >= bytes_in_file_) {
    dropped_up_to_ = std::max(dropped_up_to_, older_.last_mark);
    older_ = std::exchange(newer_, {});
  }
  if (!newer_.stream) newer_.stream.reset(open_nameless_file());
  if (!newer_.stream || !write_entry(newer_.stream.get(), mark, words)) {
    dropped_up_to_ = mark;
    older_ = {};
    newer_ = {};
    return;
  }
  newer_.last_mark = mark;
  newer_.size += std::int64_t{sizeof mark} * (2 + std::ssize(words));
  for (const std::string& word : words) newer_.size += std::ssize(word);
}

std::optional<std::vector<command>> write_log::take_after(std::int64_t mark) {
  std::vector<command> taken;
  const bool is_whole =
      mark >= dropped_up_to_ && take_from(older_, mark, taken) && take_from(newer_, mark, taken);
  return is_whole ? std::optional{std::move(taken)} : std::nullopt;
}

// Later entries overwrite those that are taken.
bool write_log::take_from(file& from, std::int64_t mark, std::vector<command>& taken) {
  if (from.last_mark <= mark) return true;
  std::FILE* stream = from.stream.get();
  if (fseeko(stream, 0, SEEK_SET) != 0) return false;
  const std::int64_t end = std::exchange(from.size, 0);
  from.last_mark = 0;
  while (ftello(stream) < end) {
    std::int64_t own_mark = 0;
    command words;
    if (!read_entry(stream, own_mark, words)) return false;
    if (own_mark > mark) {
      taken.push_back(std::move(words));
    } else {
      from.size = ftello(stream);
      from.last_mark = own_mark;
    }
  }
  return fseeko(stream, from.size, SEEK_SET) == 0;
}

}  // namespace weir::detail::redis
