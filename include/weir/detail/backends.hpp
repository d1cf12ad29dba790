#pragma once

// The ways into the stores' own libraries, which know nothing of Asio.

#include <filesystem>
#include <memory>

namespace weir::detail::stored {

class backend;

std::shared_ptr<backend> open_sqlite(const std::filesystem::path& path, bool is_read_only);

}  // namespace weir::detail::stored
