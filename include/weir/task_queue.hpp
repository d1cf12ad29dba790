#pragma once

#include <concepts>
#include <cstddef>
#include <exception>
#include <memory>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include <weir/detail/batch.hpp>
#include <weir/detail/typed_task.hpp>
#include <weir/event.hpp>
#include <weir/job.hpp>
#include <weir/options.hpp>
#include <weir/permit.hpp>
#include <weir/stats.hpp>
#include <weir/stream.hpp>

namespace weir::inline WEIR_ABI {

/// Runs tasks, at most `limit` at once, by priority and then in order of arrival, or by turns with
/// `fair_keys`.
///
/// A task is a callable that takes nothing, a `std::stop_token` or a `weir::attempt&`. It returns `T`,
/// `result<T>`, or an awaitable of either. Every member may be called from any thread, and from inside a
/// task. Constructors throw `std::invalid_argument`, naming a bad option.
class task_queue {
 public:
  /// Runs tasks on threads of its own, made on demand.
  explicit task_queue(queue_options options = {});
  template <std::convertible_to<detail::integer> Limit>  // A template, or 0 would be a null executor too.
  explicit task_queue(Limit limit) : task_queue(queue_options{.limit = limit}) {}

  /// Runs tasks on an executor.
  explicit task_queue(const asio::any_io_executor& executor, queue_options options = {});
  task_queue(const asio::any_io_executor& executor, detail::integer limit)
      : task_queue(executor, queue_options{.limit = limit}) {}

  /// Runs tasks on an `io_context`, a `thread_pool` or the like.
  template <std::derived_from<asio::execution_context> Context>
  explicit task_queue(Context& context, queue_options options = {})
      : task_queue(context.get_executor(), std::move(options)) {}
  template <std::derived_from<asio::execution_context> Context>
  task_queue(Context& context, detail::integer limit) : task_queue(context.get_executor(), limit) {}

  task_queue(const task_queue&) = delete;
  task_queue& operator=(const task_queue&) = delete;

  /// Resumes the queue, and accepted tasks still finish. A queue that owns its threads waits for that,
  /// unless it is destroyed from one of them.
  ~task_queue();

  // --- Adding work

  /// Returns at once, and never runs the task inside the call. A refusal is an already failed job.
  /// If memory runs out it throws `std::bad_alloc`, and the queue is unchanged.
  template <class Task>
  job<detail::value_of<Task>> add(Task&& task, const task_options& options = {}) {
    detail::task_ref added = detail::make_task(std::forward<Task>(task), engine_.get());
    submit(*added, options);
    return detail::access::make<job<detail::value_of<Task>>>(std::move(added));
  }

  /// Waits, first come first served, for room in the backlog, and gives the `job<T>`.
  /// Cancelled while it waits, it gives a job that reads `cancelled`.
  template <class Task, class Token = detail::default_token>
  [[nodiscard]] auto add_when_room(Task&& task, const task_options& options = {}, Token&& token = {}) {
    using wait = detail::job_wait<job<detail::value_of<Task>>>;
    return add_and<wait>(std::forward<Task>(task), options, std::forward<Token>(token));
  }
  template <class Task, detail::token_not<task_options> Token>
  [[nodiscard]] auto add_when_room(Task&& task, Token&& token) {
    return add_when_room(std::forward<Task>(task), task_options{}, std::forward<Token>(token));
  }

  /// Adds the task when there is room, and gives its `result<T>`.
  /// Cancelling the wait cancels the task, and completes once that has ended.
  template <class Task, class Token = detail::default_token>
  [[nodiscard]] auto run(Task&& task, const task_options& options = {}, Token&& token = {}) {
    using wait = detail::result_wait<detail::value_of<Task>>;
    return add_and<wait>(std::forward<Task>(task), options, std::forward<Token>(token));
  }
  template <class Task, detail::token_not<task_options> Token>
  [[nodiscard]] auto run(Task&& task, Token&& token) {
    return run(std::forward<Task>(task), task_options{}, std::forward<Token>(token));
  }

  /// Waits for a slot as a task would, and gives `result<permit>`. Timeouts and retries do not apply.
  /// Cancelled while it waits, it reads `cancelled`.
  template <class Token = detail::default_token>
  [[nodiscard]] auto acquire(const task_options& options = {}, Token&& token = {}) {
    return detail::launch(std::make_shared<detail::permit_wait>(engine_, options),
                          std::forward<Token>(token));
  }
  template <detail::token_not<task_options> Token>
  [[nodiscard]] auto acquire(Token&& token) {
    return acquire(task_options{}, std::forward<Token>(token));
  }

  /// A permit at once, or `queue_full` if `acquire` would have to wait.
  [[nodiscard]] result<permit> try_acquire(const task_options& options = {});

  /// Calls `fn(input)` for each input, and gives `std::vector<result<T>>` in input order. `fn` may take a
  /// stop token or an attempt as well. An lvalue range is borrowed, and an rvalue is owned.
  /// Cancelling the wait cancels the tasks, and completes once they have ended.
  template <std::ranges::input_range Inputs, class Fn, class Token = detail::default_token>
  [[nodiscard]] auto map(Inputs&& inputs, Fn&& fn, const map_options& options = {}, Token&& token = {}) {
    return detail::launch_batch({.queue = engine_, .options = options}, std::forward<Inputs>(inputs),
                                std::forward<Fn>(fn), std::forward<Token>(token));
  }
  template <std::ranges::input_range Inputs, class Fn, detail::token_not<map_options> Token>
  [[nodiscard]] auto map(Inputs&& inputs, Fn&& fn, Token&& token) {
    return map(std::forward<Inputs>(inputs), std::forward<Fn>(fn), map_options{}, std::forward<Token>(token));
  }

  /// Like `map`, but returns a `weir::stream<T>` that gives the results one by one. Memory is bounded by
  /// the window, so the input may be endless.
  template <std::ranges::input_range Inputs, class Fn>
  [[nodiscard]] auto stream(Inputs&& inputs, Fn&& fn, const stream_options& options = {}) {
    auto source = detail::make_source<detail::range_item>(std::forward<Inputs>(inputs), std::forward<Fn>(fn));
    return detail::access::make<weir::stream<typename detail::item_traits<Inputs, Fn>::value>>(
        detail::stream_handle{engine_, threads_, std::move(source), options});
  }

  // These two only name a mistake. They are const so that `{}` chooses the overloads above.
  template <std::ranges::input_range Inputs, class Fn, class Token = detail::default_token>
  auto map(Inputs&& inputs, Fn&& fn, const task_options& /*misplaced*/, Token&& token = {}) const {
    detail::refuse_task_options<Fn>();
    return detail::launch_batch({}, std::forward<Inputs>(inputs), std::forward<Fn>(fn),
                                std::forward<Token>(token));
  }
  template <std::ranges::input_range Inputs, class Fn>
  auto stream(Inputs&& /*inputs*/, Fn&& /*fn*/, const task_options& /*misplaced*/) const
      -> weir::stream<typename detail::item_traits<Inputs, Fn>::value> {
    detail::refuse_task_options<Fn>();
    std::terminate();
  }

  // --- Ending

  /// Refuses new tasks, and those waiting for room. Accepted ones run to the end, as do maps and streams
  /// already begun.
  void close();

  /// Completes once nothing runs or waits. Fails with `would_deadlock` inside one of the queue's tasks, and
  /// with `cancelled` if the wait is cancelled, which leaves the tasks alone.
  template <class Token = detail::default_token>
  [[nodiscard("co_await it, or pass weir::blocking")]] auto on_idle(Token&& token = {}) {
    return detail::launch(make_idle_wait(), std::forward<Token>(token));
  }

  /// Settles every task that holds no slot, and every input not yet taken, as `cancelled`.
  void clear();

  /// `clear()`, and cancels every task that holds a slot, as `job::cancel` would.
  void cancel();

  // --- Steering

  /// Stops the granting of slots until `resume`.
  void pause();
  void resume();

  /// Pauses as a throttle would: one key or, without one, the whole queue.
  void pause_for(detail::duration length, std::string_view key = {});

  /// Lowering the limit evicts nobody.
  void set_limit(detail::integer limit);

  /// Past calls count against the new rates.
  void set_rates(detail::rate_list rates);

  /// Gives one key bounds of its own, in the place of the `per_key_` options.
  void set_key_limits(std::string_view key, const key_limits& limits);

  // --- Watching

  [[nodiscard]] std::size_t limit() const { return stats().limit; }

  /// Tasks and permits that hold a slot.
  [[nodiscard]] std::size_t running() const { return stats().running; }

  /// Tasks that wait for a slot or for a retry.
  [[nodiscard]] std::size_t pending() const { return stats().pending; }

  /// One consistent snapshot.
  [[nodiscard]] queue_stats stats() const;

  /// The tasks and permits that are in the middle of an attempt, the oldest first.
  [[nodiscard]] std::vector<running_task> running_tasks() const;

 private:
  friend class durable_queue;

  template <class Wait, class Task, class Token>
  auto add_and(Task&& task, const task_options& options, Token&& token) {
    detail::guard_against_gcc12<Task, Token>();
    return detail::launch(
        std::make_shared<Wait>(engine_, detail::make_task(std::forward<Task>(task)), options),
        std::forward<Token>(token));
  }

  void submit(detail::task& added, const task_options& options);
  [[nodiscard]] std::shared_ptr<detail::void_operation> make_idle_wait() const;

  std::shared_ptr<detail::own_threads> threads_;  // Null on a borrowed executor.
  std::shared_ptr<detail::engine> engine_;
};

}  // namespace weir::inline WEIR_ABI
