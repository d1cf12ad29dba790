#pragma once

// Turns a range into tasks, for `map` and `stream`, without a closure or an allocation for each input.
//
// A feed keeps one uncalled item in the queue, and takes the next input when that one is called. Where inputs
// have options of their own it looks further ahead, so that a priority or a free key can pass. Items are
// reused once their results have left them.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>

#include <weir/detail/list.hpp>
#include <weir/detail/operation.hpp>
#include <weir/detail/task.hpp>
#include <weir/options.hpp>

namespace weir::detail::inline WEIR_ABI {

class range_item : public task, public link<range_item> {
 public:
  virtual void clear_value() noexcept = 0;
  [[nodiscard]] virtual task_options options() const noexcept { return {}; }

  std::size_t index = 0;
  bool is_uncalled = false;
  /// An attempt has failed, and the item has not settled.
  bool is_delayed = false;
};

/// What a feed knows of its range beforehand.
struct input_shape {
  std::optional<std::size_t> size{};
  /// If so, it can be read under the lock.
  bool runs_no_user_code = false;
  /// Its inputs exist already, so reading ahead waits for no producer.
  bool is_multi_pass = false;
  /// A running task refers to an element that the feed does not own.
  bool lends_elements = false;
  /// It is another stream: each read begins with `fetch`, and its items bring their own indexes.
  bool is_stream = false;
  /// Nobody else could stop that stream, or wait for its tasks.
  bool owns_stream = false;
  bool has_options = false;
  /// If so, any one of them may be empty.
  bool has_tasks_as_inputs = false;
};

struct in_due_reads;

/// All but `source` is guarded by the engine's lock.
class feed : public link<feed>, public link<in_due_reads>, protected task_observer {
 public:
  /// The typed side: the range and the function. One thread at a time uses it.
  class source {
   public:
    virtual ~source() = default;

    [[nodiscard]] virtual input_shape shape() = 0;
    [[nodiscard]] virtual range_item* make_item() = 0;

    /// For a stream: calls `then`, on any thread, once `advance` has its answer or `stop` is requested.
    virtual void fetch(const std::stop_token& stop, std::function<void()> then) = 0;

    /// For a stream that it owns: stops it, and calls `then`, on any thread, once its tasks have ended.
    virtual void close(std::function<void()> then) = 0;

    /// Moves on to the next input, if there is one.
    virtual bool advance() = 0;

    /// Gives the item the current input.
    virtual void load(range_item& blank) = 0;
  };

  virtual ~feed();

  /// Outside the lock, for the runner that took the read. If it returns true, `add_read_input` must follow.
  [[nodiscard, gnu::noinline]] bool read_input() noexcept;

  // --- Under the lock

  [[gnu::noinline]] void add_read_input(queue_state& state);

  /// Takes no more inputs: those left read `reason`.
  void refuse_rest(queue_state& state, errc reason) noexcept;

  /// Asks for the next input, if the feed wants one. Without `may_read_now`, a runner reads it.
  void refill(queue_state& state, bool may_read_now = true);

  /// The stream that it owns has been stopped, or no runner will come to do that.
  void end_closing(queue_state& state) noexcept;

  [[nodiscard]] bool has_options() const noexcept { return shape_.has_options; }

 protected:
  feed(std::shared_ptr<engine> queue, std::unique_ptr<source> inputs);

  /// Enters the queue's list of feeds, unless the queue is closed.
  void open(queue_state& state) noexcept;
  [[gnu::noinline]] void cancel_all(queue_state& state) noexcept;
  void recycle(range_item& done) noexcept;

  /// Whether there is an input at `index`, the first that was never taken. Outside the lock.
  bool has_untaken(std::size_t index) noexcept;

  [[nodiscard]] bool is_reading() const noexcept { return reading_ != nullptr || is_closing_; }
  [[nodiscard]] bool is_drained() const noexcept {
    return takes_no_more_ && !is_reading() && unsettled_ == 0;
  }
  [[nodiscard]] virtual bool wants_input(queue_state& /*state*/) const noexcept { return true; }

  /// An input has been taken. Runs no user code.
  virtual void on_taken(range_item& /*loaded*/) {}
  virtual void on_result(queue_state& state, range_item& settled) = 0;
  /// Follows every change that a waiter may care about.
  virtual void on_progress(queue_state& state) = 0;

  std::shared_ptr<engine> queue_;
  std::unique_ptr<source> source_;
  input_shape shape_;
  list<range_item> live_;  // In input order.
  std::size_t taken_ = 0;
  std::size_t next_index_ = 0;  // One past the highest taken. The items of a stream come in any order.
  std::size_t unsettled_ = 0;
  std::optional<errc> refusal_;
  /// An item is free as soon as it has succeeded, and the next input can be read into it at once.
  bool reuses_items_at_once_ = false;

 private:
  enum class read_result : std::uint8_t { loaded, ended, broken };

  [[gnu::flatten]] void on_begun(queue_state& state, task& called) final;
  void on_settled(queue_state& state, task& settled) final;
  [[gnu::flatten]] task* swap_with_next(queue_state& state, task& succeeded) noexcept final;

  [[nodiscard, gnu::noinline]] bool looks_further(queue_state& state) const noexcept;
  read_result read_into(range_item& blank) noexcept;
  void add_item(queue_state& state, range_item& item, read_result read);
  [[gnu::noinline]] void stop_taking(queue_state& state) noexcept;

  list<range_item> spare_;
  std::size_t uncalled_ = 0;
  range_item* reading_ = nullptr;  // From the request for a read until its item is added.
  read_result last_read_ = read_result::ended;
  std::stop_source stop_fetching_{std::nostopstate};
  bool is_closing_ = false;  // It waits for the stream that it owns to stop.
  bool is_shared_ = false;
  bool takes_no_more_ = false;
  bool has_input_ended_ = false;
};

}  // namespace weir::detail::inline WEIR_ABI
