#pragma once
#include "scheduler/call_log.hpp"
namespace weir::detail {
class pacer {
 public:
  struct call { std::uint64_t number; std::int64_t at_once; };
  struct refusal { call refused; std::uint64_t calls_made; instant at; ticks pause; bool stated; };
  instant opens_at(std::int64_t, std::int64_t) const noexcept { return instant::min(); }
  void note_call(instant) {}
  void note_success(const call&, instant) {}
  void note_refusal(const refusal&, const call_log&) {}
  bool is_obsolete() const { return true; }
};
}
