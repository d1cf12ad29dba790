#pragma once

// A store in a file. Link weir::sqlite.

#include <filesystem>

#include <weir/detail/backends.hpp>
#include <weir/durable_queue.hpp>
#include <weir/store.hpp>

namespace weir {

struct sqlite_options {
  /// Only looks, also while another process has the file open.
  bool read_only = false;
};

}  // namespace weir

namespace weir::inline WEIR_ABI {

/// Opens the file, or creates it, and begins a run. Only one store at a time may have it open for writing.
/// Blocks, and throws `weir::error` with `unavailable` if it cannot be used.
[[nodiscard]] inline store sqlite_store(const std::filesystem::path& path,
                                        const sqlite_options& options = {}) {
  return detail::access::make<store>(detail::stored::open_sqlite(path, options.read_only));
}

}  // namespace weir::inline WEIR_ABI
