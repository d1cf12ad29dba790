#include "runtime/unobserved.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

namespace weir::detail {
namespace {

void print_unobserved(const failure& unread) {
  std::string line = "weir: unobserved failure: " + unread.message();
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  static_cast<void>(std::fputs((line + '\n').c_str(), stderr));
}

}  // namespace

void report_unobserved(const queue_options& options, const cause_ptr& failed) noexcept {
  const auto unread = access::make<failure>(failed);
  try {
    if (options.on_unobserved_failure) return options.on_unobserved_failure(unread);
  } catch (...) {
    return print_unobserved(unread);  // The handler failed to report it, so we do.
  }
  print_unobserved(unread);
}

}  // namespace weir::detail
