#pragma once

// Turns a range into tasks, for `map` and `stream`, without a closure or an allocation for each input.
//
// A feed keeps one item, its ticket, in the queue's line, and takes the next input when that one is called.
// Items are reused once their results have left them.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include <weir/detail/list.hpp>
#include <weir/detail/operation.hpp>
#include <weir/detail/task.hpp>

namespace weir::detail::inline WEIR_ABI {

class item : public task, public link<item> {
 public:
  virtual void clear_value() noexcept = 0;

  std::size_t index = 0;
};

/// What a feed knows of its range beforehand.
struct input_shape {
  std::optional<std::size_t> size;
  /// Reading it runs no user code, so it can be done under the lock.
  bool is_inert;
};

class section;
struct in_chores;

/// All but `source` is guarded by the engine's lock.
class feed : public link<feed>, public link<in_chores>, protected watcher {
 public:
  /// The typed side: the range and the function. One thread at a time uses it.
  class source {
   public:
    virtual ~source() = default;

    [[nodiscard]] virtual input_shape shape() = 0;
    [[nodiscard]] virtual item* make_item() = 0;

    /// Moves on to the next input, if there is one.
    virtual bool advance() = 0;

    /// Gives the item the current input.
    virtual void load(item& blank) = 0;
  };

  virtual ~feed();

  // --- For the engine, under its lock

  /// Takes one input, letting go of the lock meanwhile.
  [[gnu::noinline]] void pull(section& locked);

  /// Takes no more inputs: those left read `reason`.
  void refuse_rest(errc reason) noexcept;

  /// Asks for the next input, if the feed wants one.
  void refill();

 protected:
  feed(std::shared_ptr<engine> queue, std::unique_ptr<source> inputs);

  /// Enters the engine's list of feeds, unless it is closed.
  void enrol() noexcept;
  void cancel_all() noexcept;
  void recycle(item& spent) noexcept;

  /// Whether there is an input at `index`, the first that was never taken. Outside the lock.
  bool has_untaken(std::size_t index) noexcept;

  [[nodiscard]] bool is_pulling() const noexcept { return is_pulling_; }
  [[nodiscard]] bool is_drained() const noexcept { return is_exhausted_ && !is_pulling_ && unsettled_ == 0; }
  [[nodiscard]] virtual bool wants_input() const noexcept { return true; }

  /// An input has been taken. Runs no user code.
  virtual void on_taken(item& /*loaded*/) {}
  virtual void on_result(item& settled) = 0;
  /// Follows every change that a waiter may care about.
  virtual void on_progress() = 0;

  std::shared_ptr<engine> queue_;
  std::unique_ptr<source> source_;
  input_shape shape_;
  list<item> live_;  // In input order.
  std::size_t taken_ = 0;
  std::size_t unsettled_ = 0;
  std::optional<errc> refusal_;

 private:
  enum class reading : std::uint8_t { loaded, ended, broken };

  [[gnu::flatten]] void on_begun(task& called) final;
  void on_settled(task& settled) final;

  item& blank_item();
  reading read_into(item& blank) noexcept;
  void accept(item& blank, reading read);
  void exhaust() noexcept;
  void stop_pulling() noexcept;

  list<item> spare_;
  item* ticket_ = nullptr;
  bool is_pulling_ = false;
  bool is_exhausted_ = false;  // No more inputs will be taken.
  bool input_ended_ = false;   // No more could be.
};

}  // namespace weir::detail::inline WEIR_ABI
