#pragma once

// A task, with its type erased: one allocation holds its place in the scheduler, its callable and its result.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <weir/attempt.hpp>
#include <weir/detail/asio.hpp>
#include <weir/detail/entry.hpp>
#include <weir/detail/returned_error.hpp>
#include <weir/result.hpp>

namespace weir::detail::inline WEIR_ABI {

class engine;
class queue_state;
class task;
struct runner;
struct worker;

/// A coroutine that runs one task after another, for as long as they have its type of result.
using worker_loop = asio::awaitable<void> (*)(std::shared_ptr<worker>);

/// Hears of a task's progress under the engine's lock, so it must run no user code.
class task_observer {
 public:
  /// It had waited for room, and now has it.
  virtual void on_admitted(queue_state& /*state*/, task& /*accepted*/) {}
  virtual void on_begun(queue_state& /*state*/, task& /*about_to_be_called*/) {}
  /// An attempt has failed, and the task waits for another.
  virtual void on_requeued(queue_state& /*state*/, task& /*failed*/) {}
  virtual void on_settled(queue_state& state, task& settled) = 0;
  /// Stands for `on_settled` and `on_begun`, unless it gives null; see `queue_state::try_next_input`.
  virtual task* swap_with_next(queue_state& /*state*/, task& /*succeeded*/) noexcept { return nullptr; }

 protected:
  ~task_observer() = default;
};

class task : public entry {
 public:
  virtual ~task() = default;

  /// Null for a plain task.
  [[nodiscard]] virtual worker_loop worker_kind() const noexcept { return nullptr; }

  /// Calls a plain task and stores what it returns.
  virtual void call(attempt& /*now*/) {}

  /// Follows the last attempt, outside the lock: destroys the callable.
  virtual void finalize() noexcept {}

  // The small members come first, to fill the end of `entry`.
  std::atomic<std::uint8_t> references{1};
  std::atomic<bool> settled{false};
  // These never change once the task has been added.
  bool wants_stop_token : 1 = false;
  bool is_permit : 1 = false;
  /// It says itself when its real work begins; see `queue_port::begin_call`.
  bool records_own_call : 1 = false;
  /// It is an item of a batch that may become that batch's next input.
  bool is_reusable : 1 = false;
  bool is_in_slab : 1 = false;
  bool : 0;  // A new byte, since the rest change while other threads read those above.
  bool has_callable : 1 = false;
  bool was_read : 1 = false;
  /// It failed before the queue had accepted it.
  bool was_refused : 1 = false;
  /// It failed by returning a value such as an error code, which is what its reader gets.
  bool value_stands : 1 = false;

  /// Keeps the engine alive. Null for the items of a range, whose feed owns them.
  engine* owner = nullptr;
  /// Written by whoever runs or ends the task, and readable by all once it has settled.
  cause_ptr failed;

  // Guarded by the engine's lock.
  task_observer* observer = nullptr;

  /// Null unless it is in the middle of an attempt.
  [[nodiscard]] runner* run_by() const noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return id_or_runner % 2 == 0 ? reinterpret_cast<runner*>(id_or_runner) : nullptr;
  }

  /// Twice its id plus one, or the address of its runner, which keeps the id meanwhile. One word less makes
  /// a small task fit the allocator's fastest size class.
  std::uint64_t id_or_runner = 0;
};

/// Memory aligned to 8 for a task that `owner` is about to adopt, or null if it should come from `new`.
[[nodiscard]] void* allocate_in_slab(engine& owner, std::size_t size);
void deallocate_in_slab(void* memory) noexcept;

/// Reports the task's failure if nobody read it, and deletes the task.
void dispose(task* unreferenced) noexcept;

struct release_task {
  void operator()(task* released) const noexcept {
    const bool is_sole = released->references.load(std::memory_order_acquire) == 1;
    if (is_sole || released->references.fetch_sub(1, std::memory_order_acq_rel) == 1) dispose(released);
  }
};

/// One counted reference.
using task_ref = std::unique_ptr<task, release_task>;

inline task_ref share(task& shared) noexcept {
  shared.references.fetch_add(1, std::memory_order_relaxed);
  return task_ref{&shared};
}

/// Asks a task to stop, or settles it as cancelled if it has not been called.
void cancel(task& unwanted) noexcept;

/// Adds room for a value to `Base`, which is `task` or derives from it.
template <class T, class Base = task>
class valued : public Base {
 public:
  template <class Returned>
  void store(Returned&& returned) {
    using type = std::remove_cvref_t<Returned>;
    if constexpr (std::is_same_v<type, failure>) {
      this->failed = access::cause_in(returned);
    } else if constexpr (!std::is_same_v<type, result<T>>) {
      value_.emplace(std::forward<Returned>(returned));
      if constexpr (error_code_like<T> || expected_like<T>) {
        this->failed = detail::failure_in(*value_);
        this->value_stands = true;
      }
    } else if (!returned.has_value()) {
      this->failed = access::cause_in(returned.error());
    } else if constexpr (!std::is_void_v<T>) {
      value_.emplace(*std::forward<Returned>(returned));
    }
  }

  /// Moves the result out.
  result<T> read() noexcept {
    this->was_read = true;
    if (this->failed && !this->value_stands) return access::make<failure>(this->failed);
    if constexpr (std::is_void_v<T>) {
      return {};
    } else {
      try {
        return result<T>(*std::move(value_));
      } catch (...) {
        return access::make<failure>(cause_of_current_exception());
      }
    }
  }

  void discard_value() noexcept { value_.reset(); }

 private:
  std::optional<std::conditional_t<std::is_void_v<T>, bool, T>> value_;
};

}  // namespace weir::detail::inline WEIR_ABI
