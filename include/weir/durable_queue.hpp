#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <weir/detail/item_work.hpp>
#include <weir/store.hpp>
#include <weir/task_queue.hpp>

namespace weir {

struct durable_options {
  /// An item fails, saying so, once its worker has died this many times while it was running. After two
  /// of those it runs alone, so that other items do not fail with it.
  detail::integer max_crashes = 5;
};

/// How an item ended.
struct outcome {
  /// `succeeded` or `failed`. If this call claimed the item, or failed it for its crashes, `crashes` is as it
  /// was then.
  weir::record record{};
  /// Whether it was this call's task that ended it.
  bool ran_here = false;
  /// Present if it failed. Where it ran in another queue or run, only the message is known.
  std::optional<weir::failure> failure{};
};

}  // namespace weir

namespace weir::detail::inline WEIR_ABI {
class dispatcher;
struct durable_parts;
}  // namespace weir::detail::inline WEIR_ABI

namespace weir::inline WEIR_ABI {

/// Runs a store's items on a `task_queue`, under its limits, rates and retries, each at least once.
///
/// Work gives a `std::string`, nothing, a `result` of either, or an `asio::awaitable` of any of those.
/// An item whose task reads `cancelled`, `closed` or `unavailable` goes back to pending; any other final
/// failure is stored. Every member may be called from any thread, and fails as those of `store` do.
/// Constructors throw `std::invalid_argument`. The `task_queue` must outlive this.
class durable_queue {
 public:
  /// Begins to call `handler(payload)` for each pending item, by priority and then the oldest first. The
  /// handler may take a `std::stop_token` or a `weir::attempt&` after the payload.
  /// Once one of those goes back to pending, it takes no more until the next `add` or `retry_failed`.
  template <detail::token_not<durable_options> Handler>
  durable_queue(const store& items, task_queue& queue, Handler&& handler, const durable_options& options = {})
      : durable_queue(items, queue, options,
                      detail::make_item_work<const std::string>(std::forward<Handler>(handler))) {}

  /// Runs only what `run` names.
  durable_queue(const store& items, task_queue& queue, const durable_options& options = {})
      : durable_queue(items, queue, options, nullptr) {}

  durable_queue(const durable_queue&) = delete;
  durable_queue& operator=(const durable_queue&) = delete;

  /// Stops, and returns at once. Items not yet called stay pending; the others still end and are recorded.
  ~durable_queue();

  /// Completes once the item is stored, with its options, and synced. A known id is left alone.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto add(std::string id, std::string payload,
                                                                const task_options& options = {},
                                                                Token&& token = {}) {
    return detail::launch(make_add(std::move(id), std::move(payload), options), std::forward<Token>(token));
  }
  template <detail::token_not<task_options> Token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto add(std::string id, std::string payload,
                                                                Token&& token) {
    return add(std::move(id), std::move(payload), task_options{}, std::forward<Token>(token));
  }

  /// Adds the item, or updates the payload of one that is yet to run, and gives `result<outcome>` once it
  /// has ended, here or elsewhere. `task` is not called for an item that has succeeded, or has failed in this
  /// run. A second `run` of an id under way here shares the end of the first.
  /// Cancelling the wait cancels the task, and completes once that has ended.
  template <class Task, class Token = detail::default_token>
  [[nodiscard]] auto run(std::string id, std::string payload, Task&& task, const task_options& options = {},
                         Token&& token = {}) {
    detail::guard_against_gcc12<Task, Token>();
    return detail::launch(make_run(std::move(id), std::move(payload),
                                   detail::make_item_work(std::forward<Task>(task)), options),
                          std::forward<Token>(token));
  }
  template <class Task, detail::token_not<task_options> Token>
  [[nodiscard]] auto run(std::string id, std::string payload, Task&& task, Token&& token) {
    return run(std::move(id), std::move(payload), std::forward<Task>(task), task_options{},
               std::forward<Token>(token));
  }

  /// For an item's task: stores how far it has come, and resets its `crashes`. Fails with `cancelled` if this
  /// worker has lost the item, and with `invalid_task` if that is not running here.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto save_progress(std::string id, std::string bytes,
                                                                          Token&& token = {}) {
    return detail::launch(make_save(std::move(id), std::move(bytes)), std::forward<Token>(token));
  }

  /// For an item's task: what was last saved, by any attempt, run or worker. Empty at first.
  [[nodiscard]] std::string progress(std::string_view id) const;

  /// Completes once no `run` is under way and, with a handler, every item in the store has ended.
  /// Fails with `cancelled` if the handler has been stopped first, and with `would_deadlock` inside
  /// a task of the `task_queue`.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto on_idle(Token&& token = {}) {
    return detail::launch(make_idle_wait(), std::forward<Token>(token));
  }

  /// Makes every failed item pending.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto retry_failed(Token&& token = {}) {
    return detail::launch(make_retry(), std::forward<Token>(token));
  }

  /// Takes no more items, for good: each `run` whose task is not yet in the `task_queue` reads `cancelled`.
  /// Completes once those that are there have ended and been recorded; `task_queue::clear` or `cancel`,
  /// called after this has started, hastens that. Inside a task it stops, but fails with `would_deadlock`.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto stop(Token&& token = {}) {
    return detail::launch(make_stop(), std::forward<Token>(token));
  }

 private:
  durable_queue(const store& items, task_queue& queue, const durable_options& options,
                std::shared_ptr<detail::item_work> handler);

  [[nodiscard]] detail::answer_ptr<void> make_add(std::string id, std::string payload,
                                                  const task_options& options) const;
  [[nodiscard]] detail::answer_ptr<void> make_save(std::string id, std::string bytes) const;
  [[nodiscard]] detail::answer_ptr<outcome> make_run(std::string id, std::string payload,
                                                     std::shared_ptr<detail::item_work> task,
                                                     const task_options& options) const;
  [[nodiscard]] detail::answer_ptr<void> make_idle_wait() const;
  [[nodiscard]] detail::answer_ptr<void> make_retry() const;
  [[nodiscard]] detail::answer_ptr<void> make_stop() const;

  std::shared_ptr<detail::durable_parts> parts_;
  std::shared_ptr<detail::dispatcher> dispatcher_;
};

}  // namespace weir::inline WEIR_ABI
