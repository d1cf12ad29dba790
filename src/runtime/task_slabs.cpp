#include "runtime/task_slabs.hpp"

#include <cstdint>
#include <mutex>
#include <new>
#include <span>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace weir::detail {
namespace {

/// One call instead of a fault for each page. It is only advice, so it may fail.
void prefault([[maybe_unused]] std::span<std::byte> memory) noexcept {
#ifdef MADV_POPULATE_WRITE
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(memory.data()) % static_cast<std::size_t>(getpagesize());
  madvise(memory.data() - offset, memory.size() + offset, MADV_POPULATE_WRITE);
#endif
}

}  // namespace

/// The word before an object.
union alignas(8) task_slabs::slot {
  slab* home;
  slot* next_free;
};

struct task_slabs::slab : link<slab> {
  slab(task_slabs& made_by, std::size_t size) noexcept : owner(&made_by), object_size(size) {
    prefault(bytes);
  }

  [[nodiscard]] std::size_t stride() const noexcept { return sizeof(slot) + object_size; }
  [[nodiscard]] bool is_full() const noexcept { return (used + 1) * stride() > bytes.size(); }

  slot* take() noexcept {
    void* place = freed != nullptr ? std::exchange(freed, freed->next_free)
                                   : static_cast<void*>(&bytes[used * stride()]);
    ++used;
    return ::new (place) slot{.home = this};
  }

  void put_back(slot& unused) noexcept {
    unused.next_free = freed;
    freed = --used == 0 ? nullptr : &unused;
  }

  task_slabs* owner;
  std::size_t object_size;
  std::size_t used = 0;
  /// While this is null, the slots in use are the first ones.
  slot* freed = nullptr;
  // Below the size for which malloc maps memory, and unmaps it, each time.
  alignas(slot) std::array<std::byte, std::size_t{96} * 1024> bytes;
};

task_slabs::~task_slabs() {
  for (const size_class& each : classes_) delete each.spare;
}

void* task_slabs::allocate(std::size_t size) {
  const std::scoped_lock lock{mutex_};
  auto& [with_room, spare] = class_of(size);
  if (with_room.empty()) {
    with_room.push_back(spare != nullptr ? *std::exchange(spare, nullptr) : *new slab{*this, size});
  }
  slab& chosen = *with_room.front();
  slot* const taken = chosen.take();
  if (chosen.is_full()) list<slab>::remove(chosen);
  return taken + 1;
}

void task_slabs::deallocate(void* memory) noexcept {
  slot& unused = *(static_cast<slot*>(memory) - 1);
  slab& home = *unused.home;
  std::unique_lock lock{home.owner->mutex_};
  auto& [with_room, spare] = home.owner->class_of(home.object_size);
  if (home.is_full()) with_room.push_back(home);
  home.put_back(unused);
  if (home.used != 0) return;
  list<slab>::remove(home);
  const slab* const surplus = std::exchange(spare, &home);
  lock.unlock();
  delete surplus;
}

}  // namespace weir::detail
