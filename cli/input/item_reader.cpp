#include "input/item_reader.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <utility>

#include "exit_code.hpp"

namespace cli {
namespace {

constexpr std::size_t buffer_size = std::size_t{64} << 10;

bool names_a_file(const input_options& options) { return options.file && *options.file != "-"; }

input_layout layout_of(const input_options& options, const template_set& templates) {
  input_layout layout = templates.layout();
  layout.name = names_a_file(options) ? *options.file : "standard input";
  if (options.arguments) layout.name = "the list after :::";
  if (options.arguments && templates.takes_arguments_whole()) layout.format = input_format::null_separated;
  return layout;
}

descriptor as_file(const std::vector<std::string>& arguments, const input_layout& layout) {
  const char separator = layout.format == input_format::null_separated ? '\0' : '\n';
  std::string bytes;
  for (const std::string& word : arguments) bytes.append(word).push_back(separator);
  descriptor file = own(::memfd_create("weir-items", MFD_CLOEXEC), "hold " + layout.name);
  write_all(file.get(), bytes, layout.name);
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace

item_reader::item_reader(const input_options& options, const template_set& templates)
    : layout_(layout_of(options, templates)), buffer_(buffer_size), parser_(layout_) {
  if (names_a_file(options)) {
    const std::string action = "read " + layout_.name;
    // Without O_NONBLOCK, opening a FIFO waits for its writer, and nothing could interrupt that.
    file_ =
        own(::open(layout_.name.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), action, exit_code::bad_usage);
  }
  if (options.arguments) file_ = as_file(*options.arguments, layout_);
  struct stat status{};
  if (::fstat(input(), &status) == 0 && S_ISREG(status.st_mode)) start_ = ::lseek(input(), 0, SEEK_CUR);
}

std::optional<item> item_reader::next() {
  if (fault_ahead_) std::rethrow_exception(fault_ahead_);
  std::optional<item> found = ahead_ ? std::exchange(ahead_, std::nullopt) : parser_.next();
  while (!found) {
    if (parser_.has_ended() || !refill()) return std::nullopt;
    found = parser_.next();
  }
  try {
    ahead_ = parser_.next();
  } catch (const fatal_error&) {
    fault_ahead_ = std::current_exception();
  }
  return found;
}

bool item_reader::refill() {
  std::array<pollfd, 2> watched{{{interrupted_.get(), POLLIN, 0}, {input(), POLLIN, 0}}};
  TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1));
  if (watched[0].revents != 0) return false;
  parser_.supply({buffer_.data(), read_some(input(), buffer_, layout_.name, exit_code::bad_usage)});
  return true;
}

std::optional<std::uint64_t> item_reader::count_items(std::stop_token stop) const {
  if (!start_) return std::nullopt;
  std::vector<char> buffer(buffer_size);
  item_parser parser{layout_};
  std::uint64_t count = 0;
  try {
    for (off_t offset = *start_; !parser.has_ended();) {
      const ssize_t got = TEMP_FAILURE_RETRY(::pread(input(), buffer.data(), buffer.size(), offset));
      if (got < 0 || stop.stop_requested()) return std::nullopt;
      offset += got;
      parser.supply({buffer.data(), static_cast<std::size_t>(got)});
      while (parser.next()) ++count;
    }
  } catch (const fatal_error&) {
    return std::nullopt;
  }
  return count;
}

}  // namespace cli
