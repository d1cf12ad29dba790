#pragma once

// The inside of a durable queue. It follows each item from the store to the task queue and back:
//
//   run -> adding -> unclaimed -> queued -> begun -> recording -> gone
//                     backlog ----^
//
// The task queue's own lock guards it. So an item's end is posted to the store before its slot is granted
// again, and thus before the next item's start, which bounds what a crash repeats. And `stop` followed by
// `task_queue::clear` leaves no item in between.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <weir/durable_queue.hpp>

#include "durable/attempt.hpp"
#include "durable/claim_line.hpp"
#include "durable/store_thread.hpp"
#include "durable/tracked_item.hpp"

namespace weir::detail::inline WEIR_ABI {

class dispatcher final : public store_thread::client, public std::enable_shared_from_this<dispatcher> {
 public:
  dispatcher(store_thread& store, std::shared_ptr<engine> queue, const std::shared_ptr<durable_parts>& parts,
             const durable_options& options);

  [[nodiscard]] store_thread& items_thread() const noexcept { return *store_; }
  [[nodiscard]] const std::shared_ptr<engine>& queue() const noexcept { return engine_; }

  // --- Inside a section. Each wait is given its answer, and woken, sooner or later.

  /// Returns the item that `wait` now waits for: `wanted`, or one of the same id that is under way.
  std::shared_ptr<tracked_item> run(answer<outcome>& wait, std::shared_ptr<tracked_item> wanted);
  void withdraw(answer<outcome>& wait, tracked_item& item);
  void wake_when_idle(answer<void>& wait);
  void wake_when_stopped(answer<void>& wait);
  /// Follows the posting of a request that may make items pending.
  void expect_backlog() noexcept;
  void stop();
  void cancel_uncalled();

  void note_begun(tracked_item& item);
  void note_settled(tracked_item& item, result<item_value> ending);

 private:
  using stage = tracked_item::stage;
  using waits = list<operation, in_engine>;

  // dispatcher.cpp
  void on_claims_lost(stored::term_number up_to) override;
  void on_broken(const failure& cause) override;
  void track(const std::shared_ptr<tracked_item>& item);
  void move_to(tracked_item& item, stage next);
  void post_add(tracked_item& item);
  void on_recorded(tracked_item& item, stored::finish& request, const result<void>& ending);
  void end(tracked_item& item, result<outcome> ending);
  void end_as_stored(tracked_item& item, record ended);
  void end_unclaimed(const failure& cause);
  void wake_if_drained();
  void wake_all(waits& waiting, const result<void>& given);

  // dispatcher_claims.cpp
  bool plan(bool is_tick) override;
  [[nodiscard]] std::size_t room() const;
  void post_claim(bool is_poll);
  void on_claimed(stored::claim& request, const claim_line::items& candidates);
  void follow_candidate(tracked_item& item, stored::sighting& sighted, stored::term_number term);
  void follow_backlog(stored::sighting& sighted, stored::term_number term);
  void queue_up(tracked_item& item, const stored::sighting& claimed, stored::term_number term);
  void release(stored::ticket item, stored::term_number term);
  void post_count();

  [[nodiscard]] bool takes_backlog() const noexcept { return has_handler_ && !refusal_ && !halt_; }

  const std::shared_ptr<store_thread> store_;  // No handle.
  const std::shared_ptr<engine> engine_;
  const std::weak_ptr<durable_parts> parts_;  // Alive until the stop.
  const bool has_handler_;
  const std::int64_t max_crashes_;

  std::unordered_map<std::string_view, std::shared_ptr<tracked_item>> items_;  // By id.
  claim_line line_;
  std::uint64_t arrivals_ = 0;
  std::size_t queued_ = 0;
  std::size_t begun_ = 0;

  /// What new work gets once we have stopped, or the store has failed.
  std::optional<failure> refusal_;
  /// Why one of the handler's items went back to pending. To claim it again might never end.
  std::optional<failure> halt_;
  bool may_have_backlog_ = true;
  bool is_claim_posted_ = false;
  bool is_poll_due_ = false;
  bool is_count_due_ = false;
  bool are_tasks_brief_ = false;
  /// How many candidates the last claim found taken by others.
  std::size_t passed_over_ = 0;
  stored::term_number last_lost_term_ = -1;

  waits idle_waits_;
  waits counted_idle_waits_;  // Those that began before the count that is under way.
  waits stop_waits_;
};

}  // namespace weir::detail::inline WEIR_ABI
