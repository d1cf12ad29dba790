#pragma once

// `WEIR_ASSERT` checks an invariant in builds that define WEIR_ASSERTIONS. Elsewhere its condition is
// compiled but never evaluated.

#ifdef WEIR_ASSERTIONS

#include <cstdio>
#include <cstdlib>
#include <string>

namespace weir::detail {

[[noreturn, gnu::cold]] inline void assertion_failed(const char* condition, const char* file,
                                                     int line) noexcept {
  const std::string text =
      std::string{file} + ':' + std::to_string(line) + ": weir expected " + condition + '\n';
  static_cast<void>(std::fputs(text.c_str(), stderr));
  std::abort();
}

}  // namespace weir::detail

#define WEIR_ASSERT(condition) \
  ((condition) ? void() : ::weir::detail::assertion_failed(#condition, __FILE__, __LINE__))

#else

#define WEIR_ASSERT(condition) static_cast<void>(sizeof(static_cast<bool>(condition)))

#endif
