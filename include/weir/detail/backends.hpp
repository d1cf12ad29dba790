#pragma once

// The ways into the stores' own libraries, which know nothing of Asio.

#include <filesystem>
#include <memory>
#include <string_view>

namespace weir {
struct redis_options;
}

namespace weir::detail::stored {

class backend;

std::shared_ptr<backend> open_sqlite(const std::filesystem::path& path, bool is_read_only);
std::shared_ptr<backend> open_redis(std::string_view url, redis_options options);

}  // namespace weir::detail::stored
