#pragma once

// What differs between `weir run` and `weir http`: the work that is done for each item.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <asio/awaitable.hpp>
#include <weir/result.hpp>

#include "input/item.hpp"
#include "output/attempt.hpp"
#include "output/quoting.hpp"

namespace cli {

/// Prints one line of weir's own on standard error. Call it on the event loop's thread.
using notice_sink = std::function<void(std::string)>;

/// A file or URL that an action replaces. No two different items may have the same one.
struct destination {
  bool is_file = false;
  /// A path as the template gave it, or an upload's URL. A URL may hold a secret.
  std::string name;
};

/// What is to be done for one item.
class action {
 public:
  virtual ~action() = default;

  /// One line for `--dry-run`, quoted so that a shell would read it back.
  [[nodiscard]] virtual std::string describe() const = 0;

  /// Does no I/O.
  [[nodiscard]] virtual std::vector<destination> destinations() const { return {}; }

  /// Takes the `attempt::next_page` that an earlier run or another worker stored. The next `perform` fetches
  /// that page.
  virtual void resume_at(std::string_view /*next_page*/) {}

  /// Makes one attempt, on the event loop's thread, and fills in `made`. A stop arrives through the token
  /// alone, on that same thread. The failure's kind tells the queue whether to retry or to pause, and its
  /// message is the reason that the user reads. Throws `fatal_error` to end the whole run.
  ///
  /// A success that sets `made.next_page` holds one page. The action then goes on to the next, which the
  /// batch gives to the queue as a task of its own.
  virtual asio::awaitable<weir::result<void>> perform(attempt& made, std::stop_token stop) = 0;
};

class step {
 public:
  virtual ~step() = default;

  /// Fills the templates, and does no I/O. Throws `item_error`. The item outlives the action.
  [[nodiscard]] virtual std::unique_ptr<action> prepare(const item& input) = 0;

  /// For `-n`: the share of one action's room that the item takes, where 1 is all. Throws as `prepare` does.
  [[nodiscard]] virtual double room_for(const item& /*input*/) const { return 1; }

  /// For `-n`: one action for items whose shares add up to at most 1, or for a single item.
  [[nodiscard]] virtual std::unique_ptr<action> prepare_group(std::span<const item* const> items) {
    return prepare(*items.front());
  }

  /// False if no action has a destination, which saves preparing each item as soon as it is read.
  [[nodiscard]] virtual bool has_destinations() const { return true; }

  /// The host that the item names, which is its key unless `--per` gives another. Empty if all items have one
  /// host, or if this item cannot fill its templates.
  [[nodiscard]] virtual std::optional<std::string> host_of(const item& /*input*/) const {
    return std::nullopt;
  }

  /// Whether replies can state quotas. The first attempts then start a moment apart.
  [[nodiscard]] virtual bool may_state_quotas() const { return false; }

  /// Whether an attempt may have a `next_page`.
  [[nodiscard]] virtual bool is_paged() const { return false; }

  /// The bytes that large transfers have moved so far, for the live line.
  [[nodiscard]] virtual std::uint64_t bytes_moved() const { return 0; }

  /// Whether weir may repeat, unasked, an attempt that may have taken effect. False for a POST.
  [[nodiscard]] virtual bool is_repeatable() const { return true; }

  /// Whether the step enforces `--timeout` itself, and reports it in `attempt::timed_out`.
  [[nodiscard]] virtual bool times_itself() const { return false; }

  /// `text` with the secrets of this item's request hidden. Works for an item that `prepare` refuses, too.
  [[nodiscard]] virtual std::string masked(const item& /*input*/, std::string_view text) const {
    return std::string{text};
  }
};

/// What weir's own lines call an item.
inline std::string shown_name(const step& work, const item& input) {
  return shortened(work.masked(input, input.text));
}

/// Throws `item_error`, also for a bad row that no template reads.
inline std::unique_ptr<action> prepare_item(step& work, const item& input) {
  if (!input.fault.empty()) throw item_error(input.fault);
  return work.prepare(input);
}

}  // namespace cli
