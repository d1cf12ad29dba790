#pragma once

// The inside of a durable queue: it drives each item's `item_machine` between a store and a task queue.
//
// Every event takes the dispatcher's lock, feeds a machine, and posts to the store what that asks for. All
// that might run user code, take the task queue's lock or copy a payload is collected as effects, which run
// after unlocking.
//
// A task reports its end before its slot is given on, and the next task is marked as running only after it
// has that slot. The store keeps that order, which bounds what a crash repeats.
//
// With a distant store, that wait before each call would take much of a slot's time. So there an item that
// has never crashed is called early, while the mark is on its way.
//
// dispatcher.cpp has the items' events, and dispatcher_claims.cpp decides what to claim and when.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <weir/durable_queue.hpp>

#include "durable/claim_queue.hpp"
#include "durable/history.hpp"
#include "durable/store_thread.hpp"
#include "durable/tracked_item.hpp"
#include "durable/waits.hpp"
#include "runtime/queue_port.hpp"

namespace weir::detail::inline WEIR_ABI {

/// What a durable queue's running tasks keep alive after it has been destroyed. The last owner may run user
/// code and close the store. So the dispatcher, which the store's thread may hold last, is not an owner.
struct durable_parts {
  store items;
  std::shared_ptr<item_work> handler;  // May be null.
};

class dispatcher final : public store_thread::client, public std::enable_shared_from_this<dispatcher> {
 public:
  /// What a task holds from its first grant to its end.
  struct call_context {
    std::shared_ptr<durable_parts> parts;
    std::shared_ptr<item_work> work;
  };

  dispatcher(store_thread& store, queue_port port, const std::shared_ptr<durable_parts>& parts,
             const durable_options& options);

  [[nodiscard]] store_thread& items_thread() const noexcept { return *store_; }
  [[nodiscard]] const queue_port& port() const noexcept { return port_; }

  // --- From the user. Each wait is ended sooner or later.

  void run(const std::shared_ptr<run_wait>& wait);
  void cancel(run_wait& wait);
  void wait_until_idle(std::shared_ptr<drain_wait> wait);
  void wait_until_stopped(std::shared_ptr<drain_wait> wait);
  void cancel(drain_wait& wait);
  void stop();
  void shut_down();

  /// Calls `post`, which posts a request that may make items pending, so that a claim will follow it.
  bool post_before_claim(const std::function<bool()>& post);

  // --- From an item's task

  /// Posts the request, unless it gives the reason why not. `done` must own what the views refer to.
  result<void> save_progress(std::string_view id, std::string_view bytes,
                             const std::function<void(result<void>)>& done);
  [[nodiscard]] std::string progress_of(std::string_view id);

  /// Returns whether to go on with the attempt, and if so fills `held`.
  bool on_granted(tracked_item& item, call_context& held);
  /// `done` may be called at once.
  void mark_running(const item_ptr& item, std::function<void(bool is_marked)> done);
  void on_task_ended(tracked_item& item, result<item_value> ending, bool was_called);
  void on_task_destroyed(tracked_item& item);

 private:
  using effects = std::vector<std::function<void()>>;
  using drain_waits = std::vector<std::shared_ptr<drain_wait>>;

  /// Calls `change` under the lock, and then runs the effects that it left.
  template <class Change>
  void update(Change change) {
    effects due;
    {
      const std::scoped_lock lock{mutex_};
      change();
      due.swap(effects_);
    }
    for (auto& effect : due) std::exchange(effect, nullptr)();
  }

  /// Gives the item's machine an event, and follows up on it.
  template <class... Details>
  item_action feed(tracked_item& item, item_action (item_machine::*event)(Details...) noexcept,
                   std::type_identity_t<Details>... details) {
    const item_stage before = item.machine.stage();
    const item_action next = (item.machine.*event)(details...);
    if (item.machine.stage() != before) note_stage(item, before);
    perform(item, next);
    return next;
  }

  // --- From the store's thread

  bool plan(bool is_tick) override;
  void on_claims_lost(stored::lease_epoch up_to) override;
  void on_broken(const failure& cause) override;

  // --- Under the lock: dispatcher.cpp

  void track(const item_ptr& item);
  [[nodiscard]] std::vector<item_ptr> items_in_order() const;
  void note_stage(tracked_item& item, item_stage before);
  void perform(tracked_item& item, item_action action);
  void post_add(tracked_item& item);
  void post_finish(tracked_item& item, stored::finish request);
  void submit(tracked_item& item);
  void report(tracked_item& item, item_action how);
  void add_waiter(tracked_item& item, const std::shared_ptr<run_wait>& wait);
  [[nodiscard]] bool waits_for(const tracked_item& item, const task* target) const;
  void update_dependency(const std::shared_ptr<run_wait>& wait);
  void end_waits_if_drained();
  void end_all(drain_waits& waits, const result<void>& given);

  // --- Under the lock: dispatcher_claims.cpp

  [[nodiscard]] std::size_t room(const queue_demand& demand) const;
  void claim_what_fits(const queue_demand& demand, bool is_poll);
  void claim_blocking_items();
  void post_claim(stored::claim request, claim_queue::items candidates);
  void on_claimed(stored::claim& reply, const claim_queue::items& candidates);
  void follow_candidate(tracked_item& item, stored::claim_result& found, const stored::claim& reply);
  void follow_backlog(stored::claim_result& found, const stored::claim& reply);
  void accept_claim(tracked_item& item, stored::claim_result& claimed, const stored::claim& reply);
  void release(stored::item_ref item, stored::lease_epoch epoch);
  void post_count();

  [[nodiscard]] bool takes_backlog() const noexcept { return has_handler_ && !refusal_ && !halt_; }

  const std::shared_ptr<store_thread> store_;  // Does not keep the store open.
  const queue_port port_;
  const std::weak_ptr<durable_parts> parts_;  // Alive until `shut_down`.
  const bool has_handler_;
  const bool is_handler_coroutine_;
  const std::int64_t max_crashes_;
  const std::shared_ptr<history_recorder> history_ = keep_history(*store_, port_);

  std::mutex mutex_;  // Guards what follows, and every tracked item.
  effects effects_;   // Empty whenever the lock is free.

  std::unordered_map<std::string_view, item_ptr> items_;  // By id.
  claim_queue unclaimed_{port_.has_fair_keys()};
  std::size_t queued_ = 0;   // Items that are `submitting` or `queued`.
  std::size_t running_ = 0;  // Items that are `running`.
  /// The item that each task of our task queue waits for, if it is in a `run`.
  std::unordered_map<const task*, const tracked_item*> awaited_by_;

  /// What new work gets once we have stopped, or the store has failed.
  std::optional<failure> refusal_;
  /// Why one of the handler's items went back to pending. To claim it again might never end.
  std::optional<failure> halt_;
  bool may_have_backlog_ = true;
  bool is_claim_posted_ = false;
  bool is_poll_due_ = false;
  bool is_count_due_ = false;
  /// The store had nothing for us yet. We ask again at the next tick, or once we have no task.
  bool is_claim_deferred_ = false;
  /// An item that may have caused crashes. While it has its task, we claim no other.
  const tracked_item* runs_alone_ = nullptr;
  std::chrono::steady_clock::duration last_task_time_ = std::chrono::steady_clock::duration::max();
  /// How many candidates the last claim found taken by others.
  std::size_t passed_over_ = 0;
  stored::lease_epoch last_lost_epoch_ = -1;

  drain_waits idle_waits_;
  drain_waits counted_idle_waits_;  // Those that began before the count that is under way.
  drain_waits stop_waits_;
};

}  // namespace weir::detail::inline WEIR_ABI
