#pragma once

#include <filesystem>

#include <weir/error.hpp>
#include <weir/shared_limit.hpp>

namespace weir {

/// Limits that hold across every queue on this machine that names the same file. It needs no server, and
/// makes the file if there is none. Throws `weir::error` with `errc::unavailable` if the file cannot be used,
/// or is something else. Linux only.
[[nodiscard]] shared_limit local_limit(const std::filesystem::path& path);

}  // namespace weir
