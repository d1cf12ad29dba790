#pragma once

// A feed whose settled items wait for readers. The window counts an item from when it is taken until a reader
// has it.
//
// An item that waits for a retry, or for its key, would keep a small window full while slots stand empty. So
// while there is such an item, and the reader is keeping up, the default window stretches.

#include <cstddef>
#include <cstdint>
#include <memory>

#include <weir/detail/stream_waits.hpp>

#include "runtime/engine.hpp"

namespace weir::detail::inline WEIR_ABI {

class stream_feed final : public feed, public std::enable_shared_from_this<stream_feed> {
 public:
  stream_feed(std::shared_ptr<engine> queue, std::unique_ptr<source> inputs, const stream_options& options);
  ~stream_feed() override { drop(readable_); }

  [[nodiscard]] const std::shared_ptr<engine>& queue() const noexcept { return queue_; }
  using feed::has_untaken;

  /// Outside the lock. Reports the failures among them.
  void drop_unread() noexcept;

  // --- Under the lock

  void add_reader(queue_state& state, item_wait& reader);
  void put_back(queue_state& state, range_item& unread);
  void note_read(queue_state& state, range_item& read);

  /// Cancels what is left. `stopper`, if any, is woken when that has ended.
  void stop(queue_state& state, operation* stopper);

  [[nodiscard]] bool owns(const task& candidate) const noexcept { return candidate.observer == this; }
  [[nodiscard]] errc refusal() const noexcept { return refusal_.value_or(errc::cancelled); }
  [[nodiscard]] dependency next_result_needs() const noexcept;
  /// Of the first input that has no result yet.
  [[nodiscard]] std::size_t awaited_index() const noexcept {
    return live_.empty() ? next_index_ : live_.front()->index;
  }

 private:
  [[nodiscard]] bool wants_input(queue_state& state) const noexcept override;
  void on_taken(range_item& /*loaded*/) override { ++unread_; }
  void on_requeued(queue_state& state, task& failed) override;
  void on_result(queue_state& state, range_item& settled) override;
  void on_progress(queue_state& state) override;

  void make_readable(range_item& settled) noexcept;
  void serve(item_wait& reader) noexcept;
  void drop(list<range_item>& unread) const noexcept;

  stream_options options_;
  bool has_started_ = false;
  bool is_stopped_ = false;
  std::int64_t unread_ = 0;
  std::int64_t delayed_ = 0;  // Items that have failed an attempt, and have not settled.
  std::size_t refused_ = 0;
  list<range_item> readable_;
  std::int64_t readable_count_ = 0;
  list<operation, in_engine> readers_;
  list<operation, in_engine> stoppers_;
  std::shared_ptr<stream_feed> self_;  // From a stop until the tasks have ended.
};

}  // namespace weir::detail::inline WEIR_ABI
