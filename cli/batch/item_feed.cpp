#include "batch/item_feed.hpp"

#include <utility>

#include <asio/co_spawn.hpp>
#include <asio/use_awaitable.hpp>

namespace cli {

asio::awaitable<std::vector<item>> item_feed::next() {
  std::vector<item> items;
  if (!fault_) items = co_await asio::co_spawn(thread_, read_some_items(), asio::use_awaitable);
  for (std::string& note : reader_->take_notes()) to_->say(std::move(note));
  if (items.empty() && fault_) std::rethrow_exception(fault_);
  co_return items;
}

asio::awaitable<std::vector<item>> item_feed::read_some_items() {
  constexpr std::size_t most_items = 256;
  std::vector<item> items;
  try {
    // What is buffered is small, but for one long item.
    while (items.empty() || (items.size() < most_items && reader_->has_buffered())) {
      std::optional<item> read = reader_->next();
      if (!read) break;
      items.push_back(std::move(*read));
    }
  } catch (...) {
    fault_ = std::current_exception();
  }
  co_return items;
}

}  // namespace cli
