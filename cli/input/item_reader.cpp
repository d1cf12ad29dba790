#include "input/item_reader.hpp"

#include <fcntl.h>
#include <poll.h>

#include <array>

#include <fmt/core.h>

namespace cli {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::size_t buffer_size = std::size_t{64} << 10;

}  // namespace

item_reader::item_reader(const std::optional<std::string>& path, bool null_separated)
    : name_("standard input"), separator_(null_separated ? '\0' : '\n'), buffer_(buffer_size) {
  if (!path || *path == "-") return;
  name_ = *path;
  const std::string action = "read " + name_;
  file_ = own(::open(name_.c_str(), O_RDONLY | O_CLOEXEC), action, exit_code::bad_usage);
}

bool item_reader::read_item() {
  std::string& text = current_.text;
  while (read_record(text)) {
    if (separator_ == '\n') {
      if (records_ == 1 && text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
      if (text.ends_with('\r')) text.pop_back();
      if (text.find_first_not_of(" \t") == std::string::npos) continue;
    }
    ++current_.number;
    return true;
  }
  return false;
}

bool item_reader::read_record(std::string& record) {
  record.clear();
  ++records_;
  for (;;) {
    const std::size_t end = unread_.find(separator_);
    record += unread_.substr(0, end);
    check(record);
    if (end != std::string_view::npos) {
      unread_.remove_prefix(end + 1);
      return true;
    }
    unread_ = {};
    if (supply_ == supply::more) supply_ = refill();
    // An interruption may have cut the last record short, and half a path is another path.
    if (supply_ != supply::more) return supply_ == supply::ended && !record.empty();
  }
}

item_reader::supply item_reader::refill() {
  const int input = file_.is_open() ? file_.get() : STDIN_FILENO;
  std::array<pollfd, 2> watched{{{interrupted_.get(), POLLIN, 0}, {input, POLLIN, 0}}};
  TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1));
  if (watched[0].revents != 0) return supply::interrupted;
  unread_ = {buffer_.data(), read_some(input, buffer_, name_, exit_code::bad_usage)};
  return unread_.empty() ? supply::ended : supply::more;
}

void item_reader::check(std::string_view record) const {
  if (separator_ == '\n') {
    if (records_ == 1 && (record.starts_with("\xFF\xFE") || record.starts_with("\xFE\xFF"))) {
      refuse("is UTF-16, which has NUL bytes; save the file as UTF-8");
    }
    if (record.find('\0') != std::string_view::npos) {
      refuse("has a NUL byte; save a UTF-16 file as UTF-8, or use -0 if NUL separates the items");
    }
  }
  if (record.size() > longest_item) refuse("is longer than the limit of 1 MiB");
}

void item_reader::refuse(std::string_view cause) const {
  throw fatal_error(exit_code::bad_usage, fmt::format("{} {} of {} {}", separator_ == '\n' ? "line" : "item",
                                                      records_, name_, cause));
}

}  // namespace cli
