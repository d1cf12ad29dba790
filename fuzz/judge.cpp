// A status, header lines, an empty line and a body.

#include <cstddef>
#include <cstdint>
#include <string>

#include <weir/http.hpp>

#include "http/judge_support.hpp"
#include "require.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text{data, data + size};
  const weir::http::verdict judged = judge(reply_from(text));
  require(is_within_bounds(judged));
  require(to_result(judged).has_value() == (judged.means == weir::http::meaning::success));
  return 0;
}
