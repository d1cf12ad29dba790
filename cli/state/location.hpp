#pragma once

#include <string>
#include <string_view>

#include <weir/redis.hpp>
#include <weir/store.hpp>

#include "options.hpp"

namespace cli {

/// Any scheme counts, so that a mistyped one is refused and never becomes a file's name.
bool is_url(std::string_view state);

weir::redis_options redis_options_for(const redis_flags& flags);

/// A file or a URL. `how.read_only` holds for either.
weir::store open_store(const std::string& state, const weir::redis_options& how);
/// The same, to look and change nothing.
weir::store read_store(const std::string& state, const redis_flags& flags);

/// A file or a URL.
weir::shared_limit open_limit(const std::string& share, const weir::redis_options& how);

}  // namespace cli
