#include "runtime/slab_heap.hpp"

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

#include <cstdint>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include <weir/detail/memory.hpp>

namespace weir::detail {
namespace {

constexpr std::size_t cache_line = 64;

}  // namespace

// Aligned to its size, so that a cell's address leads to it.
struct alignas(huge_page) slab_heap::slab : link<slab> {
  struct free_cell {
    free_cell* next;
  };

  slab(slab_heap& owner, std::size_t size) noexcept : heap(&owner), cell_size(size) {}

  static void* operator new(std::size_t size, std::align_val_t alignment) {
    void* page = ::operator new(size, alignment);
    prefer_huge_pages(page, size);
    return page;
  }
  static void operator delete(void* page, std::align_val_t alignment) noexcept {
    ::operator delete(page, alignment);
  }

  static slab& around(void* cell) noexcept {
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(cell) % huge_page;
    return *reinterpret_cast<slab*>(static_cast<std::byte*>(cell) - offset);
  }

  [[nodiscard]] bool is_full() const noexcept {
    return freed == nullptr && touched + cell_size > cells.size();
  }

  void* take() noexcept {
    ++in_use;
    if (freed != nullptr) return std::exchange(freed, freed->next);
    return &cells[std::exchange(touched, touched + cell_size)];
  }

  void give_back(void* cell) noexcept {
    --in_use;
    freed = ::new (cell) free_cell{freed};
  }

  slab_heap* heap;
  std::size_t cell_size;
  std::size_t in_use = 0;
  std::size_t touched = 0;
  free_cell* freed = nullptr;
  alignas(cache_line) std::array<std::byte, huge_page - cache_line> cells;
};

void* slab_heap::take(std::size_t size) {
  static_assert(sizeof(slab) == huge_page);
  if (!is_open_.load(std::memory_order_relaxed) || size > largest_cell) return nullptr;
  const std::size_t cell_size = (size + grain - 1) / grain * grain;
  list<slab>& candidates = with_room(cell_size);

  const std::scoped_lock lock{mutex_};
  if (candidates.empty()) candidates.push_front(*new slab{*this, cell_size});
  slab& chosen = *candidates.front();
  void* cell = chosen.take();
  if (chosen.is_full()) list<slab>::remove(chosen);
  return cell;
}

void slab_heap::give_back(void* cell) noexcept {
  slab& home = slab::around(cell);
  list<slab>& candidates = home.heap->with_room(home.cell_size);

  std::unique_ptr<slab> freed_after_unlocking;
  const std::scoped_lock lock{home.heap->mutex_};
  if (home.is_full()) candidates.push_back(home);
  home.give_back(cell);
  // The last with room stays, or a backlog that hovers at its edge would make a slab for each task.
  const bool is_needed =
      home.heap->is_open_.load(std::memory_order_relaxed) && candidates.front() == candidates.back();
  if (home.in_use != 0 || is_needed) return;
  list<slab>::remove(home);
  freed_after_unlocking.reset(&home);
}

void slab_heap::close() noexcept {
  if (!is_open_.load(std::memory_order_relaxed)) return;
  const std::scoped_lock lock{mutex_};
  is_open_.store(false, std::memory_order_relaxed);
  for (list<slab>& candidates : with_room_) {
    for (slab* next = candidates.front(); next != nullptr;) {
      slab* each = std::exchange(next, candidates.next(*next));
      if (each->in_use != 0) continue;
      list<slab>::remove(*each);
      delete each;
    }
  }
}

void free_slab_cell::operator()(void* cell) const noexcept { slab_heap::give_back(cell); }

void prefer_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t size) noexcept {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page, huge_page, block, size) == nullptr) return;
  static_cast<void>(madvise(block, size / huge_page * huge_page, MADV_HUGEPAGE));  // Only a hint.
#endif
}

}  // namespace weir::detail
