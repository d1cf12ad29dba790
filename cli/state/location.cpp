#include "state/location.hpp"

#include <algorithm>
#include <array>

#include <weir/local_limit.hpp>
#include <weir/sqlite.hpp>

namespace cli {

bool is_url(std::string_view state) {
  const auto begins_with = [&](std::string_view scheme) { return state.starts_with(scheme); };
  constexpr std::array schemes{
      "redis:", "rediss:", "valkey:", "valkeys:", "redis+sentinel:", "rediss+sentinel:"};
  return state.find("://") != std::string_view::npos || std::ranges::any_of(schemes, begins_with);
}

weir::redis_options redis_options_for(const redis_flags& flags) {
  weir::redis_options options{.tls = {flags.cacert, flags.cert, flags.key}};
  if (flags.lease) options.lease = *flags.lease;
  if (flags.give_up_after) options.give_up_after = *flags.give_up_after;
  return options;
}

weir::store read_store(const std::string& state, const redis_flags& flags) {
  weir::redis_options how = redis_options_for(flags);
  how.read_only = true;
  return open_store(state, how);
}

weir::store open_store(const std::string& state, const weir::redis_options& how) {
  return is_url(state) ? weir::redis_store(state, how)
                       : weir::sqlite_store(state, {.read_only = how.read_only});
}

weir::shared_limit open_limit(const std::string& share, const weir::redis_options& how) {
  return is_url(share) ? weir::redis_limit(share, how) : weir::local_limit(share);
}

}  // namespace cli
