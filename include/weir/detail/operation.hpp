#pragma once

// A wait, apart from its completion token. launch.hpp joins the two.

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include <weir/detail/asio.hpp>
#include <weir/detail/list.hpp>
#include <weir/detail/task.hpp>

namespace weir::detail::inline WEIR_ABI {

class context;
class operation;

/// Owns a completion handler.
class receiver {
 public:
  virtual ~receiver() = default;
  virtual void deliver(operation& finished) = 0;
};

/// Who waits, as far as that tells a queue whether it is one of its own tasks.
struct caller {
  asio::cancellation_slot slot{};
  runner* blocked_runner = nullptr;
};

/// The child that a wait depends on, for the search for deadlocks.
struct dependency {
  task* child = nullptr;
  bool is_needed = true;
};

// The lists that an operation can stand in at once.
struct in_engine;   // Waiting for idle or for an item; or woken, and about to be completed.
struct in_nested;   // Waits made by the engine's own tasks.
struct in_context;  // Handlers to destroy if their execution context is destroyed.

/// The work of a wait that may refer to its caller's frame.
struct frame_use {
  const task_observer* of_tasks = nullptr;
  /// Some thread is stepping through the caller's range.
  bool is_reading = false;
  /// The tasks are given references into that range.
  bool lends_inputs = false;
};

/// Each kind of wait derives from this, and adds `take()`: called once, after the end, on the thread that
/// receives the result.
class operation : public link<in_engine>,
                  public link<in_nested>,
                  public link<in_context>,
                  public std::enable_shared_from_this<operation> {
 public:
  virtual ~operation();

  /// Begins the wait, and delivers its result on `home`. Where `home` is null, a `direct` receiver is
  /// called from any thread, and any other on the queue's executor.
  void start(std::unique_ptr<receiver> handler, asio::any_io_executor home, asio::cancellation_slot slot,
             bool direct);

  /// Begins the wait, and returns when it has ended.
  void block();

  /// As a cancellation of its handler's slot would. From any thread, once `start` has returned.
  void request_cancel() noexcept { cancel(); }

  /// For a waiter whose frame is being destroyed: cancels, and waits for the tasks that may use that frame.
  void cancel_and_join() noexcept;

  /// The executor that the work runs on.
  [[nodiscard]] asio::any_io_executor work_executor() const;

  // --- For the engine and the context

  /// Follows `queue_state::wake`, outside the lock.
  virtual void resume() noexcept { complete(); }

  /// Whether `resume` may run user code, such as the destructor of a capture or a value.
  [[nodiscard]] virtual bool resumes_user_code() const noexcept {
    return !is_blocking() && !handler_context_;
  }

  /// Under the engine's lock.
  [[nodiscard]] virtual dependency depends_on() const noexcept { return {awaited}; }

  /// Comes before any wait of that context is abandoned, so that no freed slot goes to another's task.
  void cancel_borrowing_tasks() noexcept;

  /// The handler's context is being destroyed, and the handler must go with it.
  void abandon() noexcept;

  [[nodiscard]] const caller& made_by() const noexcept { return caller_; }

  // Guarded by the engine's lock.
  bool is_suspended = false;  // From `queue_state::suspend` to `queue_state::wake`.
  runner* parent = nullptr;   // The task that waits, if it is one of the engine's own.
  task* awaited = nullptr;    // From `queue_port::set_awaited`.

 protected:
  enum class on_cancel : std::uint8_t {
    gives_up,               // Nothing is lost, so every type of cancellation is honoured.
    stops_tasks,            // Total cancellation is ignored.
    stops_borrowing_tasks,  // The same, and the tasks may refer to the caller's frame.
  };

  operation(std::shared_ptr<engine> queue, on_cancel effect) noexcept
      : engine_(std::move(queue)), effect_(effect) {}

  /// Comes before `begin`, with the handler's own executor or null. May set `engine_`.
  virtual void prepare(const asio::any_io_executor& /*of_caller*/) {}
  virtual void begin() noexcept = 0;

  /// May come from any thread, any number of times, also after the end.
  virtual void cancel() noexcept = 0;

  /// The handler has been destroyed with its context.
  virtual void on_abandoned() noexcept {}

  /// Under the engine's lock.
  [[nodiscard]] virtual frame_use use_of_frame() const noexcept { return {}; }

  /// Ends a blocking wait that would never end.
  virtual void give_up() noexcept { cancel(); }

  /// Once, outside every lock.
  void complete() noexcept;

  /// For a wait whose result passes to the next in line if nobody keeps it. Such a chain grows little stack.
  void complete_unnested() noexcept;

  /// Queues besides `engine_` whose work it waits for. Comes before `begin`.
  [[nodiscard]] virtual std::vector<engine*> other_queues() const { return {}; }

  [[nodiscard]] bool is_blocking() const noexcept { return sleeper_ != nullptr; }

  std::shared_ptr<engine> engine_;

 private:
  class sleeper;

  asio::any_io_executor executor_for_callback();
  bool join_context(const asio::any_io_executor& home);
  void deliver();
  void wake_sleeper() noexcept;

  on_cancel effect_;
  caller caller_;
  std::unique_ptr<receiver> receiver_;
  asio::any_io_executor handler_executor_;  // Holds work.
  std::shared_ptr<context> handler_context_;
  std::shared_ptr<operation> self_;   // From `start` to `complete`.
  std::shared_ptr<void> pool_guard_;  // Keeps a queue's own threads going for a callback that needs them.
  sleeper* sleeper_ = nullptr;
};

/// A wait that gives nothing, but may fail.
class void_operation : public operation {
 public:
  [[nodiscard]] std::exception_ptr take() const {
    return error_ ? std::make_exception_ptr(error(*error_)) : nullptr;
  }

 protected:
  using operation::operation;

  std::optional<errc> error_;
};

}  // namespace weir::detail::inline WEIR_ABI
