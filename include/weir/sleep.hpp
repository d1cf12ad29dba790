#pragma once

#include <memory>
#include <utility>

#include <weir/detail/launch.hpp>
#include <weir/detail/units.hpp>

namespace weir::detail::inline WEIR_ABI {
std::shared_ptr<void_operation> make_sleep(duration length);
}

namespace weir::inline WEIR_ABI {

/// Waits on the clock of the caller's executor, which `virtual_time` may simulate. A token without an
/// executor waits in real time. Cancelling it fails it with `errc::cancelled`.
template <class Token = detail::default_token>
[[nodiscard]] auto sleep(detail::duration length, Token&& token = {}) {
  return detail::launch(detail::make_sleep(length), std::forward<Token>(token));
}

}  // namespace weir::inline WEIR_ABI
