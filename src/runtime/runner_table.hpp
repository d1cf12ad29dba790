#pragma once

#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <utility>
#include <vector>

#include <weir/detail/list.hpp>

#include "core/assert.hpp"
#include "core/entry_extras.hpp"
#include "runtime/runner.hpp"

namespace weir::detail::inline WEIR_ABI {

/// The runners that are in the middle of an attempt, the oldest first. Each has a slot number that no other
/// has.
class runner_table {
 public:
  void attach(runner& self, task& begun, instant now) {
    WEIR_ASSERT(self.current == nullptr);
    if (free_slots_.empty()) add_slot();
    self.slot_ = free_slots_.back();
    free_slots_.pop_back();
    busy_.push_back(self);
    assign(self, begun, now);
  }

  /// The runner keeps its slot. Gives the task that it had, which needs a new id.
  task& reassign(runner& self, task& begun, instant now) {
    if (busy_.back() != &self) {
      list<runner>::remove(self);
      busy_.push_back(self);
    }
    task& ended = *self.current;
    assign(self, begun, now);
    return ended;
  }

  task& detach(runner& self) noexcept {
    list<runner>::remove(self);
    free_slots_.push_back(self.slot_);
    set_id(*self.current, self.task_id);
    return *std::exchange(self.current, nullptr);
  }

  template <class Visitor>
  void for_each(Visitor visit) const {
    for (runner* each = busy_.front(); each != nullptr; each = busy_.next(*each)) visit(*each);
  }

 private:
  static void assign(runner& self, task& begun, instant now) {
    WEIR_ASSERT(begun.run_by() == nullptr);
    self.number_ = attempt_number(begun);
    self.began = now;
    self.current = &begun;
    ++self.attempts;
    self.stopped_by.store(stop_reason::none, std::memory_order_relaxed);
    if (begun.wants_stop_token || self.stop_source.stop_possible()) renew_stop_state(self);
    self.task_id = id_of(begun);
    begun.id_or_runner = reinterpret_cast<std::uintptr_t>(&self);
  }

  [[gnu::noinline]] void add_slot() {
    if (free_slots_.capacity() == slots_) {
      free_slots_.reserve((2 * slots_) + 1);  // So that `detach` has room.
    }
    free_slots_.push_back(slots_++);
  }

  // A state is never reused, since the last task may have kept its token.
  [[gnu::noinline]] static void renew_stop_state(runner& self) {
    self.stop_source =
        self.current->wants_stop_token ? std::stop_source{} : std::stop_source{std::nostopstate};
    self.stop_token_ = self.stop_source.get_token();
  }

  list<runner> busy_;
  std::vector<std::size_t> free_slots_;
  std::size_t slots_ = 0;
};

}  // namespace weir::detail::inline WEIR_ABI
