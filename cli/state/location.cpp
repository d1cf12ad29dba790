#include "state/location.hpp"

#include <weir/sqlite.hpp>

namespace cli {

bool is_url(std::string_view state) {
  return state.find("://") != std::string_view::npos || state.starts_with("redis:") ||
         state.starts_with("rediss:");
}

weir::redis_options redis_options_for(const redis_timing& timing) {
  weir::redis_options options;
  if (timing.lease) options.lease = *timing.lease;
  if (timing.give_up_after) options.give_up_after = *timing.give_up_after;
  return options;
}

weir::store open_store(const std::string& state, const weir::redis_options& how) {
  return is_url(state) ? weir::redis_store(state, how)
                       : weir::sqlite_store(state, {.read_only = how.read_only});
}

}  // namespace cli
