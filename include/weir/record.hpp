#pragma once

// What a store says of its items.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weir {

/// An item is `running` from its first attempt until it ends, and only while its worker lives.
enum class item_state { pending, running, succeeded, failed };

/// One stored item. Its strings may hold any bytes.
struct record {
  std::string id{};
  std::string payload{};
  item_state state = item_state::pending;
  /// What its task returned, or what `store::set_result` was given since.
  std::string result{};
  /// The message of its failure, while it is `failed`.
  std::string error{};
  /// How often its worker died while it was running, since it last ended or saved progress.
  std::int64_t crashes = 0;
  /// Whether it ended before the store's latest run began.
  bool is_from_earlier_run = false;
  /// What `durable_queue::save_progress` was last given, until the item succeeds.
  std::string progress{};

  friend bool operator==(const record&, const record&) = default;
};

/// How many items are in each state.
struct store_counts {
  std::uint64_t pending = 0;
  std::uint64_t running = 0;
  std::uint64_t succeeded = 0;
  std::uint64_t failed = 0;

  friend bool operator==(const store_counts&, const store_counts&) = default;
};

struct list_options {
  /// If set, only items in this state.
  std::optional<item_state> state{};
  /// The cursor of the page before.
  std::optional<std::int64_t> after{};
};

/// At most 1,000 records, and none more once they hold 4 MiB.
struct page {
  std::vector<record> records{};
  /// Absent on the last page. Any page may be empty.
  std::optional<std::int64_t> cursor{};
};

}  // namespace weir
