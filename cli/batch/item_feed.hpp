#pragma once

#include <exception>
#include <vector>

#include <asio/awaitable.hpp>
#include <asio/thread_pool.hpp>

#include "input/item_reader.hpp"
#include "output/printer.hpp"

namespace cli {

/// Gives the reader a thread, so that a slow producer holds up nothing else.
class item_feed {
 public:
  item_feed(item_reader& reader, printer& to) : reader_(&reader), to_(&to) {}
  item_feed(const item_feed&) = delete;
  item_feed& operator=(const item_feed&) = delete;
  ~item_feed() { reader_->interrupt(); }

  /// The items that are at hand, waiting only for the first. Empty at the end. Throws `fatal_error` at input
  /// that cannot be right, once the items before it have been given.
  asio::awaitable<std::vector<item>> next();

 private:
  asio::awaitable<std::vector<item>> read_some_items();

  item_reader* reader_;
  printer* to_;
  std::exception_ptr fault_;
  asio::thread_pool thread_{1};
};

}  // namespace cli
