#pragma once

// Memory for the tasks of a deep backlog. Taken from `new`, such a task costs more to allocate and to touch
// for the first time than to run. So it gets a cell in a slab, which is one huge page where the system has
// them. A slab has cells of one size, reuses those that are freed, and goes back to the system when empty.

#include <array>
#include <atomic>
#include <cstddef>

#include <weir/detail/list.hpp>

#include "runtime/brief_mutex.hpp"

namespace weir::detail {

/// Thread-safe. It must outlive its cells.
class slab_heap {
 public:
  slab_heap() = default;
  slab_heap(const slab_heap&) = delete;
  slab_heap& operator=(const slab_heap&) = delete;
  ~slab_heap() { close(); }

  void open() noexcept { is_open_.store(true, std::memory_order_relaxed); }
  /// Also frees the empty slabs that were kept for the next cell.
  void close() noexcept;

  /// Null if the heap is not open, or has no cells so large.
  [[nodiscard]] void* take(std::size_t size);
  static void give_back(void* cell) noexcept;

 private:
  struct slab;

  static constexpr std::size_t grain = alignof(std::max_align_t);
  static constexpr std::size_t largest_cell = 512;

  [[nodiscard]] list<slab>& with_room(std::size_t cell_size) noexcept {
    return with_room_[(cell_size / grain) - 1];
  }

  std::atomic<bool> is_open_{false};
  brief_mutex mutex_;  // Guards what follows, and the slabs.
  std::array<list<slab>, largest_cell / grain> with_room_;
};

}  // namespace weir::detail
