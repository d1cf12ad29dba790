#include "http/source_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <fmt/core.h>

#include "input/item.hpp"
#include "input/text.hpp"

namespace cli {
namespace {

constexpr std::string_view is_not_text = "has a NUL byte, as in UTF-16; save it as UTF-8 text";

/// Returns whether it is text.
bool clean_text(std::string& text) {
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text.find('\0') == std::string::npos;
}

}  // namespace

void fail_item_to(std::string_view action) {
  if (errno == EMFILE) {
    throw fatal_error(exit_code::cannot_go_on,
                      fmt::format("cannot {}: too many open files; lower -j, or raise ulimit -n", action));
  }
  if (errno == ENFILE || errno == ENOSPC || errno == EDQUOT || errno == EROFS) fail_to(action);
  const std::string reason = std::generic_category().message(errno);
  throw item_error(fmt::format("cannot {}: {}", action, reason));
}

source_file::source_file(const std::string& path)
    : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  struct stat facts{};
  if (!file_.is_open() || ::fstat(file_.get(), &facts) != 0) fail_item_to("read the file to send");
  if (!S_ISREG(facts.st_mode)) throw item_error("the file to send is not a regular file");
  size_ = facts.st_size;
}

std::size_t source_file::read(std::span<char> into) {
  const std::size_t wanted = std::min(into.size(), static_cast<std::size_t>(size_ - position_));
  if (wanted == 0) return 0;
  const ssize_t got = ::pread(file_.get(), into.data(), wanted, position_);
  if (got < 0) fail_item_to("read the file to send");
  if (got == 0) throw item_error("the file shrank while it was being sent");
  position_ += got;
  return static_cast<std::size_t>(got);
}

text_template parse_source_path(std::string_view flag, const std::string& path, template_set& templates) {
  if (path == "-") {
    throw fatal_error(exit_code::bad_usage, fmt::format("{} cannot send standard input; name a file", flag));
  }
  text_template parsed = templates.parse(path);
  if (!parsed.has_placeholder()) as_usage_error(flag, path, [&] { return source_file{path}; });
  return parsed;
}

std::string read_body_file(const std::string& path, body_piece::source kind) {
  constexpr std::int64_t most_mebibytes = 64;
  source_file file{path};
  if (file.size() > most_mebibytes << 20) {
    throw item_error(fmt::format("the file to send is above {} MiB; stream it with -T", most_mebibytes));
  }
  std::string text(static_cast<std::size_t>(file.size()), '\0');
  for (std::span<char> rest{text}; !rest.empty();) rest = rest.subspan(file.read(rest));

  if (!clean_text(text)) {
    throw item_error(fmt::format("the file to send {}, or send it with -T", is_not_text));
  }
  if (kind == body_piece::source::file_as_one_line) {
    std::erase_if(text, [](char c) { return c == '\r' || c == '\n'; });
  }
  return text;
}

std::string read_option_file(std::string_view flag, const std::string& path) {
  constexpr std::size_t most_mebibytes = 16;
  const std::string name = fmt::format("{}, the file of {}", path, flag);
  const descriptor file =
      own(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "read " + name, exit_code::bad_usage);
  std::string text;
  std::array<char, 4096> buffer{};
  while (const std::size_t got = read_some(file.get(), buffer, name, exit_code::bad_usage)) {
    text.append(buffer.data(), got);
    if (text.size() > most_mebibytes << 20) {
      throw fatal_error(exit_code::bad_usage, fmt::format("{}, is above {} MiB", name, most_mebibytes));
    }
  }
  if (!clean_text(text)) throw fatal_error(exit_code::bad_usage, fmt::format("{}, {}", name, is_not_text));
  return text;
}

}  // namespace cli
