#pragma once

// Memory for the tasks of a deep backlog, where malloc, free and page faults cost more than running them.
//
// A slab is cut into slots of one size. Each slot starts with a word that points to its slab while it is in
// use, and to the next free slot otherwise. Freed slots are used before a new slab is made. An empty slab is
// freed, but for one spare of each size.

#include <array>
#include <cstddef>

#include <weir/detail/list.hpp>

#include "runtime/execution/spin_mutex.hpp"

namespace weir::detail {

/// Thread-safe. It must outlive what it has allocated.
class task_slabs {
 public:
  static constexpr std::size_t largest_object = 256;

  task_slabs() = default;
  task_slabs(const task_slabs&) = delete;
  task_slabs& operator=(const task_slabs&) = delete;
  ~task_slabs();

  /// `size` is a multiple of 8, up to `largest_object`. The memory is aligned to 8. Throws `std::bad_alloc`.
  [[nodiscard]] void* allocate(std::size_t size);
  static void deallocate(void* memory) noexcept;

 private:
  struct slab;
  union slot;

  struct size_class {
    list<slab> with_room;
    slab* spare = nullptr;
  };

  size_class& class_of(std::size_t size) noexcept { return classes_[(size / 8) - 1]; }

  spin_mutex mutex_;
  std::array<size_class, largest_object / 8> classes_;
};

}  // namespace weir::detail
