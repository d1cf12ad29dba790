#pragma once

// Large runs spend much of their time on page faults, unless their memory comes in huge pages.

#include <cstddef>
#include <memory>
#include <vector>

namespace weir::detail {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

/// For a block that is about to be filled. Does nothing unless it spans a whole huge page.
void prefer_huge_pages(void* block, std::size_t size) noexcept;

template <class T>
void reserve_to_fill(std::vector<T>& empty, std::size_t size) {
  empty.reserve(size);
  prefer_huge_pages(empty.data(), size * sizeof(T));
}

struct free_slab_cell {
  void operator()(void* cell) const noexcept;
};

/// Room for one task of a deep backlog.
using slab_cell = std::unique_ptr<void, free_slab_cell>;

}  // namespace weir::detail
