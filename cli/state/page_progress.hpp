#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace cli {

/// The `progress` of an item in the store: how many of its pages are printed, a space, and where the next is.
struct page_progress {
  [[nodiscard]] std::string encode() const { return std::to_string(pages) + ' ' + next_page; }

  static page_progress decode(std::string_view bytes) {
    page_progress read;
    std::from_chars(bytes.data(), bytes.data() + bytes.size(), read.pages);
    read.next_page = bytes.substr(bytes.find(' ') + 1);
    return read;
  }

  std::int64_t pages = 0;
  std::string next_page{};
};

}  // namespace cli
